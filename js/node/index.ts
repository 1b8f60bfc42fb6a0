export { ProxyServer } from "./proxy-server.js";
export { ServerManager } from "./server-manager.js";
export { setupBackend } from "./setup-backend.js";
export type { BackendSetup, ManagedBackend, ProxyServerOptions, ServerOptions, SetupBackendOptions } from "./types.js";
