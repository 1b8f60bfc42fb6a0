// Asks a model, from the worker.
import { configOf } from "../../../js/client/options.js";
import { specOf } from "../../../js/client/tool-spec.js";
import { outputOf, readReply } from "../../../js/playground/reply.js";
import type { Question } from "../state/question.js";
import { causeOf, emptyReplyCause, lostCallCause } from "./ask-failure.js";
import type { CallOptions, Calls, Output } from "./protocol.js";

/** Throws an error whose message is for the user. */
export async function ask({ question, prompt, tools }: Calls["ask"][0], options: CallOptions): Promise<Output> {
  const { signal, onText } = options;
  const chat = JSON.stringify({ messages: [{ role: "user", content: prompt }], tools: declared(tools) });
  let hasText = false;
  const { reply, error, isCallLost } = await readReply(
    { config: configFor(question), chat, fetch: undefined, signal },
    (more) => {
      hasText = true;
      onText(more);
    },
  );
  if (error) throw new Error(await causeOf(error, question, { hasText, signal }));
  const output = outputOf(reply ?? { text: "", calls: [] });
  // The Tool calls view can show reasoning, in which a model sometimes leaves its call.
  const reasoning = (tools !== undefined && reply?.reasoning) || undefined;
  if (isCallLost && !reasoning) throw new Error(lostCallCause(question));
  if (!output.text && !reasoning) throw new Error(emptyReplyCause(output.finishReason, question));
  return { ...output, reasoning };
}

function configFor({ backend, address, model, key, timeout }: Question) {
  const { username, password } = new URL(address);
  if (username || password) throw new Error("Address must not hold a user name or a password. Put a key under Key.");
  try {
    return configOf({ backend, baseUrl: address, model: model.trim(), apiKey: key, timeout });
  } catch (error) {
    const labels: Record<string, string> = { baseUrl: "Address", model: "Model", apiKey: "Key", timeout: "Timeout" };
    throw new Error((error as Error).message.replace(/`(\w+)`/g, (quoted, option) => labels[option] ?? quoted));
  }
}

/** The tools of the Tool calls view, in OpenAI's form. */
function declared(tools = "[]") {
  try {
    const list: unknown = JSON.parse(tools.trim());
    if (!Array.isArray(list)) throw new TypeError("They must be a list.");
    return list.map(specOf).map((spec) => ({
      type: "function",
      function: { name: spec.name, description: spec.description, parameters: spec.getJsonSchema() },
    }));
  } catch (error) {
    throw new Error(`Correct the Tools first, since they are sent to the model. ${(error as Error).message}`);
  }
}
