// llmend itself runs here, so that typing never waits for it.
import { createClient } from "llmend/runner";
import { streamReport } from "./player.js";
import type { FromWorker, Outcome, Question, Request, ToWorker } from "./protocol.js";
import { repairReport } from "./reports.js";
import { toolsReport } from "./tools-report.js";

const send = (message: FromWorker) => postMessage(message);
let asking: AbortController | undefined;

function outcomeOf({ task, input }: Request): Outcome<unknown> {
  try {
    return {
      report: task === "repair" ? repairReport(input) : task === "tools" ? toolsReport(input) : streamReport(input),
    };
  } catch (error) {
    return error instanceof TypeError ? { invalid: error.message } : { fault: String(error) };
  }
}

async function ask({ prompt, model, ...options }: Question, signal: AbortSignal): Promise<void> {
  try {
    const client = createClient({ ...options, model: model || undefined });
    for await (const { type, content } of client.sendStream([{ role: "user", content: prompt }], { signal })) {
      if (type === "text_delta") send({ said: content });
    }
    send({ ended: true });
  } catch (error) {
    send({ ended: true, problem: signal.aborted ? undefined : (error as Error).message });
  }
}

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  if (data.task !== "ask" && data.task !== "stop") return send({ outcome: outcomeOf(data) });
  asking?.abort();
  asking = new AbortController();
  if (data.task === "ask") ask(data.input, asking.signal);
});
