// llmend itself runs here, so that typing never waits for it.
import { ask } from "./ask.js";
import { streamReport } from "./player.js";
import type { Call, CallMessage, CallOptions, Calls, FromWorker, Outcome, Request, ToWorker } from "./protocol.js";
import { countReplies, openRecord, recordedWorkspace } from "./records.js";
import { repairReport } from "./reports.js";
import { toolsReport } from "./tools-report.js";

const send = (message: FromWorker) => postMessage(message);
const CALLS: { [Name in keyof Calls]: (input: Calls[Name][0], options: CallOptions) => Promise<Calls[Name][1]> } = {
  ask,
  openRecord,
  countReplies,
  recordedWorkspace,
};

function outcomeOf({ task, input }: Request): Outcome<unknown> {
  try {
    return {
      report: task === "repair" ? repairReport(input) : task === "tools" ? toolsReport(input) : streamReport(input),
    };
  } catch (error) {
    return error instanceof TypeError ? { invalid: error.message } : { fault: String(error) };
  }
}

async function answer({ call, input }: Call, port: MessagePort): Promise<void> {
  const reply = (message: CallMessage) => port.postMessage(message);
  const stopped = new AbortController();
  port.onmessage = () => stopped.abort();
  try {
    reply({ result: await CALLS[call](input as never, { onText: (text) => reply({ text }), signal: stopped.signal }) });
  } catch (error) {
    reply({ problem: (error as Error).message });
  }
  port.close();
}

addEventListener("message", ({ data, ports }: MessageEvent<ToWorker>) => {
  if ("call" in data) answer(data, ports[0] as MessagePort);
  else send({ outcome: outcomeOf(data) });
});
