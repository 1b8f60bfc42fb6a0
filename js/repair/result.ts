import type { Reply, Report, Request } from "../wasm/protocol.js";
import { hasValue, type Job } from "./job.js";
import type { RepairFailure, RepairResult, RepairStep, RepairSuccess } from "./types.js";

type Reports = Pick<RepairResult, "edits" | "steps" | "repairedInput">;
type WithoutReports<Result> = Omit<Result, keyof Reports>;

export function success(job: Job, question: Request | undefined, reply: Reply, data: unknown): RepairSuccess<unknown> {
  const originalInput = job.input;
  if (reply.unchanged) {
    return {
      success: true,
      data,
      originalInput,
      errors: [],
      truncated: false,
      risk: "none",
      editCount: 0,
      edits: [],
      steps: [],
      repairedInput: originalInput,
    };
  }
  const { truncated = false, risk = "none", editCount = 0 } = reply;
  return withReports({ success: true, data, originalInput, errors: [], truncated, risk, editCount }, job, question);
}

export function failure(job: Job, question: Request | undefined, reply: Reply): RepairFailure {
  const { truncated = false, risk = "none", editCount = 0, fieldErrors = [] } = reply;
  const errors = reply.failure ? [reply.failure] : [];
  const partial = hasValue(reply) ? { partialData: job.valueIn(reply), fieldErrors } : {};
  return withReports<RepairFailure>(
    { success: false, data: null, originalInput: job.input, errors, ...partial, truncated, risk, editCount },
    job,
    question,
  );
}

const LOAD = Symbol("reports");

interface Lazy {
  [LOAD]: () => Reports;
}

/** Own enumerable accessors survive a spread and `JSON.stringify`, and shared ones are cheap to attach. */
function lazy<Name extends keyof Reports>(name: Name): PropertyDescriptor {
  return {
    enumerable: true,
    configurable: true,
    get(this: Lazy) {
      return this[LOAD]()[name];
    },
    set(this: Lazy, value: Reports[Name]) {
      this[LOAD]()[name] = value;
    },
  };
}

const EDITS = lazy("edits");
const STEPS = lazy("steps");
const REPAIRED_INPUT = lazy("repairedInput");

/** `console.log` would show `[Getter]`. */
const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const AS_PLAIN_OBJECT: PropertyDescriptor = {
  value(this: object) {
    return { ...this };
  },
};

/** Reports cost more than the repair and are seldom read, so Rust makes them when they are, by repairing again. */
function withReports<Result extends RepairResult>(
  result: WithoutReports<Result>,
  job: Job,
  question: Request | undefined,
): Result {
  let reports: Reports | undefined;
  const load = () => {
    reports ??= expand(job.input, job.ask({ ...question, report: true }).report as Report);
    return reports;
  };
  Object.defineProperty(result, LOAD, { value: load });
  Object.defineProperty(result, "edits", EDITS);
  Object.defineProperty(result, "steps", STEPS);
  Object.defineProperty(result, "repairedInput", REPAIRED_INPUT);
  return Object.defineProperty(result, INSPECT, AS_PLAIN_OBJECT) as Result;
}

function expand(input: string, report: Report): Reports {
  let text = input;
  const steps = report.steps.map(({ strategy, output, error }): RepairStep => {
    const inputBefore = text;
    text = output ?? text;
    return { strategy, success: !error, inputBefore, outputAfter: text, ...(error && { error }) };
  });
  return { edits: report.edits, steps, repairedInput: report.repairedInput };
}
