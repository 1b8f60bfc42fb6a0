// The page's side of the worker. Of the requests that are made while it is busy, only the last is run.
import { useEffect, useState } from "preact/hooks";
import type { CallMessage, CallOptions, Calls, FromWorker, Outcome, Request, Tasks, ToWorker } from "./protocol.js";

interface Job {
  request: Request;
  deliver(outcome: Outcome<unknown>): void;
}

const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
const send = (message: ToWorker, ...ports: MessagePort[]) => worker.postMessage(message, ports);
let running: Job | undefined;
let waiting: Job | undefined;
let fault: string | undefined;

function run(job: Job | undefined): void {
  if (fault) job?.deliver({ fault });
  else if (running) waiting = job;
  else if (job) {
    running = job;
    send(job.request);
  }
}

function finish(outcome: Outcome<unknown>): void {
  const [done, next] = [running, waiting];
  running = waiting = undefined;
  done?.deliver(outcome);
  run(next);
}

worker.addEventListener("message", ({ data }: MessageEvent<FromWorker>) => finish(data.outcome));

worker.addEventListener("error", ({ message }) => {
  fault = `llmend could not be loaded. ${message || "Reload the page."}`;
  finish({ fault });
});

/** The latest outcome, with the input that it is for. Both are absent while llmend loads. */
export function useEngine<Task extends keyof Tasks>(task: Task, input: Tasks[Task][0]) {
  const [latest, setLatest] = useState<Outcome<Tasks[Task][1]> & { input?: Tasks[Task][0] }>({});
  useEffect(() => {
    const deliver = (outcome: Outcome<unknown>) => setLatest({ ...(outcome as Outcome<Tasks[Task][1]>), input });
    run({ request: { task, input } as Request, deliver });
  }, [task, input]);
  return latest;
}

/** Rejects with a message for the user. After an abort, text that is on its way is dropped, so it cannot overwrite an edit. */
export function call<Name extends keyof Calls>(name: Name, input: Calls[Name][0], options?: CallOptions) {
  const { port1: port, port2 } = new MessageChannel();
  return new Promise<Calls[Name][1]>((resolve, reject) => {
    if (fault) throw new Error(fault);
    options?.signal.addEventListener("abort", () => {
      port.onmessage = null;
      port.postMessage("stop");
      reject(options.signal.reason);
    });
    port.onmessage = ({ data }: MessageEvent<CallMessage>) => {
      if ("text" in data) options?.onText(data.text);
      else if ("problem" in data) reject(new Error(data.problem));
      else resolve(data.result as Calls[Name][1]);
    };
    send({ call: name, input }, port2);
  }).finally(() => port.close());
}
