import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import type { Command } from "commander";
import { Hono } from "hono/tiny";
import { systemCause } from "../../node/system-cause.js";
import { UsageError } from "../exit.js";
import { wholeNumberParser } from "../flags.js";
import { print } from "../io/output.js";

const HOST = "127.0.0.1";
const PORT = 8090;
const urlAt = (port: number) => `http://${HOST}:${port}/`;
export const PLAYGROUND_URL = urlAt(PORT);

const EXAMPLES = `
Examples:
  llmend playground
  llmend playground --port 0    # any port that is free`;

export function addPlayground(program: Command): void {
  program
    .command("playground")
    .description("serve a page that shows each step of a repair, on this machine only")
    .option("--port <n>", "the port to listen on", wholeNumberParser(0, 65535), PORT)
    .addHelpText("after", EXAMPLES)
    .action(playground);
}

async function playground({ port }: { port: number }): Promise<void> {
  const root = fileURLToPath(new URL("playground", import.meta.url));
  const server = serve({ fetch: new Hono().get("*", serveStatic({ root })).fetch, hostname: HOST, port });
  await once(server, "listening").catch((error) => {
    throw new UsageError(`cannot listen on port ${port}: ${systemCause(error)}. Choose another with --port`);
  });
  await print(`The playground is at ${urlAt((server.address() as AddressInfo).port)}\n`);
}
