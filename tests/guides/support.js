import { freePort } from "../live/servers.js";
import { filesOf, follow, guide } from "./follow.js";
import { scriptedModel } from "./model.js";

/**
 * Follows a guide that builds on setup.md. A scripted model that gives `replies` takes the place of Ollama, and the
 * stand-in gets a free port. Gives what `follow` does, and the model's `requests`.
 */
export async function followWithModel(t, name, replies, replace) {
  const { port, requests } = await scriptedModel(t, replies);
  const options = { files: filesOf(guide("setup.md")), replace: { 11434: port, 8099: await freePort(), ...replace } };
  return { ...(await follow(t, guide(name), options)), requests };
}

/** Follows stream-into-a-page.md. Gives the address of the server that asks the scripted model. */
export async function serveCityGuide(t, replies) {
  const port = await freePort();
  await followWithModel(t, "stream-into-a-page.md", replies, { 3000: port, 3001: await freePort() });
  return `http://127.0.0.1:${port}`;
}
