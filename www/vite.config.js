import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses, so that the files work from any folder of any host.
  base: "./",
  logLevel: "warn",
  worker: { format: "es" },
  build: {
    outDir: "../pkg/playground",
    emptyOutDir: true,
    chunkSizeWarningLimit: 8000,
  },
});
