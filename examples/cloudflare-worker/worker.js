// npx wrangler dev, in this folder of a project that has llmend installed.
// Whoever can reach the Worker can use the backend, so put access control in front of one that you deploy.
import { createProxy } from "llmend/proxy";

let proxy;

export default {
  fetch(request, env) {
    proxy ??= createProxy({ backendUrl: env.BACKEND_URL });
    return proxy.fetch(request);
  },
};
