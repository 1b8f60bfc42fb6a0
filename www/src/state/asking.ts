// "Ask a model": streams a reply into the current view.
import { call } from "../engine/client.js";
import type { Output } from "../engine/protocol.js";
import { Cell } from "./cell.js";
import { dismiss, notify } from "./notices.js";
import { FIRST_QUESTION, type Question, withoutKey } from "./question.js";
import { partOf } from "./texts.js";
import { keep, replace, startReply, update, work } from "./work.js";

/** Present while a model is being asked. */
export const asking = new Cell<AbortController | undefined>(undefined);
/** The form as it was filled in, with its key. It is only ever in memory. */
let filledIn: Question | undefined;

export const currentQuestion = (): Question => filledIn ?? { ...FIRST_QUESTION, ...work.value.question };

export function setQuestion(question: Question): void {
  filledIn = question;
  keep({ question: withoutKey(question) });
}

export async function ask(question: Question): Promise<void> {
  const { view, tools } = work.value.workspace;
  const part = partOf(view);
  const controller = startReply();
  const withOutput = ({ reasoning, ...output }: Output) => ({
    [part]: { ...work.value.workspace[part], ...output, ...(part === "tools" && { reasoning }) },
  });
  let hasStarted = false;
  // Nothing is replaced until there is something to show, so a request that fails changes nothing.
  const show = (output: Output) => {
    if (!hasStarted) {
      dismiss("model");
      replace(withOutput({ text: "", finishReason: "" }), "model");
    }
    hasStarted = true;
    update(withOutput(output));
  };

  asking.value = controller;
  controller.signal.addEventListener("abort", () => asking.value === controller && dismiss("model"));
  const text = `Waiting for ${new URL(question.address).host} to answer…`;
  notify({ topic: "model", kind: "progress", text, action: { label: "Stop", run: () => controller.abort() } });
  let streamed = "";
  const onText = (more: string) => {
    streamed += more;
    show({ text: streamed, finishReason: "" });
  };
  try {
    const input = { question, prompt: question.prompts[part], tools: part === "tools" ? tools.tools : undefined };
    show(await call("ask", input, { onText, signal: controller.signal }));
  } catch (error) {
    if (!controller.signal.aborted) notify({ topic: "model", text: (error as Error).message });
  }
  if (asking.value === controller) asking.value = undefined;
}
