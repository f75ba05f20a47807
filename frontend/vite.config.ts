import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const server = process.env.SAYSO_URL ?? "http://127.0.0.1:8000";

export default defineConfig({
  base: "/",
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../console/static",
    emptyOutDir: true,
    // A strict content security policy refuses data: URLs.
    assetsInlineLimit: 0,
    // The first browsers with light-dark(), which the theme is built on.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    // All of those have modulepreload.
    modulePreload: { polyfill: false },
    // Hints for the React compiler, which a dependency of React Flow carries, mean nothing to the bundle.
    rolldownOptions: { onLog: (level, log, report) => log.code !== "MODULE_LEVEL_DIRECTIVE" && report(level, log) },
    // The budget that counts is for the gzipped first load, and a browser test holds it.
    chunkSizeWarningLimit: 700,
  },
  server: {
    // The Host header stays the browser's, since the server compares it with Origin.
    proxy: {
      "/api": { target: server },
      "/ws": { target: server, ws: true },
    },
  },
});
