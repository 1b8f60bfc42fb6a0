// The page's side of the worker. Of the requests that are made while it is busy, only the last is run.
import { useEffect, useState } from "preact/hooks";
import type { FromWorker, Outcome, Question, Request, Tasks, ToWorker } from "./protocol.js";

interface Job {
  request: Request;
  deliver(outcome: Outcome<unknown>): void;
}

interface Listener {
  onText(text: string): void;
  onEnd(problem?: string): void;
}

const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
const send = (message: ToWorker) => worker.postMessage(message);
let running: Job | undefined;
let waiting: Job | undefined;
let listener: Listener | undefined;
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

worker.addEventListener("message", ({ data }: MessageEvent<FromWorker>) => {
  if ("outcome" in data) finish(data.outcome);
  else if ("said" in data) listener?.onText(data.said);
  else listener?.onEnd(data.problem);
});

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

export function askModel(input: Question, given: Listener): void {
  listener = given;
  send({ task: "ask", input });
}

/** Text that is already on its way is dropped, so that it cannot overwrite an edit. */
export function stopAsking(): void {
  if (!listener) return;
  listener = { ...listener, onText() {} };
  send({ task: "stop" });
}
