import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { SingleBar } from "cli-progress";
import { sleep } from "../../abort.js";
import { BackendError, RunnerError } from "../../client/errors.js";
import { SIMULATED_NOTICE } from "../../eval/results/columns.js";
import type { Row } from "../../eval/results/row.js";
import { evaluate, pendingTrials } from "../../eval/run/batch.js";
import type { EvaluateOptions, FaultRates } from "../../eval/run/types.js";
import type { ServerManager } from "../../node/server-manager.js";
import { withFlagNames } from "../backend-flags.js";
import { EXIT_REFUSED, UsageError } from "../exit.js";
import { Input } from "../io/input.js";
import { print, say } from "../io/output.js";
import { counted, errorLine, printable } from "../report/text.js";
import { type BackendFlags, backendOf } from "./backend.js";
import { chooseBackend } from "./choose-backend.js";
import { openForAppending, readRows } from "./row-file.js";
import { chosen, ownScenarios } from "./scenarios.js";

type Passed = "runs" | "via" | "runTimeout" | "temperature" | "maxTokens" | "seed" | "toolChoice" | "stream";

interface Flags extends BackendFlags, Pick<EvaluateOptions, Passed> {
  out: string;
  scenario?: string[];
  scenariosFrom?: string;
  ablation?: EvaluateOptions["ablations"];
  transcripts?: string;
  dryRun?: boolean;
  simulate?: true | FaultRates;
  think?: "true" | "false" | "low" | "medium" | "high";
}

const RESTART_SECONDS = [30, 60, 300];
const ROW_START = '{"format":';
const FLAGS = new Map(
  Object.entries({
    ablations: "--ablation",
    baseUrl: "--backend-url",
    body: "body, shown next,",
    apiKey: "--backend-api-key",
    capability: "--backend-capability",
    timeout: "--backend-timeout",
  }),
);

export async function run(flags: Flags): Promise<void> {
  const scenarios = chosen(flags.scenario, await ownScenarios(flags.scenariosFrom));
  const { done, tornBytes } = await rowsSoFar(flags);
  const { options, server, pending } = await plannedForServer(flags, { scenarios, done });
  if (options.simulate) await say([SIMULATED_NOTICE]);
  const status = printable(
    `${counted(pending.length, "run")} to make; ${flags.out} has ${counted(done.length, "row")}.`,
  );
  if (flags.dryRun) return print(`${status}\n`);
  await say([status]);
  if (pending.length === 0) return;

  const rows = await openForAppending(flags.out, tornBytes);
  const transcripts = flags.transcripts === undefined ? undefined : await openForAppending(flags.transcripts);
  if (transcripts?.identity === rows.identity) throw new UsageError("--transcripts must not be --out");
  options.onTranscript = (transcript, { model, simulated, scenario, ablation, run }) =>
    transcripts?.add({ model, simulated, scenario, ablation, run, ...transcript });
  const bar = progressBar(pending.length);
  try {
    for await (const row of server ? onServer(server, options) : evaluate(options)) {
      await rows.add(row);
      done.push(row);
      bar.increment({ last: describe(row) });
    }
    bar.stop();
    await say([printable(`Done. See the scores with: llmend eval report ${flags.out}`)]);
  } catch (error) {
    bar.stop();
    if (!(error instanceof RunnerError)) throw error;
    process.exitCode = EXIT_REFUSED;
    const said = error instanceof BackendError && error.body ? [printable(error.body.slice(0, 1000))] : [];
    await say([errorLine(withFlagNames(error.message, FLAGS)), ...said, "The same command goes on from here."]);
  } finally {
    await Promise.all([rows.close(), transcripts?.close(), server?.stop()]);
  }
}

async function rowsSoFar({ out }: Flags): Promise<{ done: Row[]; tornBytes: number }> {
  if (out === "-") throw new UsageError("--out must be a file, so that a run can be resumed");
  const done: Row[] = [];
  const file = new Input(out);
  const torn = existsSync(out) ? await readRows(file, (row) => done.push(row)) : undefined;
  if (file.isUtf16) throw new UsageError(`cannot add rows to ${out}: it is in UTF-16; save it again as UTF-8`);
  // The torn line will be deleted, so make sure that it is the start of one of llmend's rows.
  if (torn && !ROW_START.startsWith(torn.bytes.toString("latin1", 0, ROW_START.length))) {
    throw new UsageError(`${out}, line ${torn.number}: it is not JSON`);
  }
  return { done, tornBytes: torn?.bytes.length ?? 0 };
}

/** These cannot go with `--simulate`. `--budget-tokens` can, since the simulated model has a window too. */
const BACKEND_FLAGS = [
  "backendUrl",
  "backend",
  "model",
  "gguf",
  "modelPath",
  "backendPort",
  "budgetMode",
  "backendCapability",
  "extraFlags",
] as const;

type Given = Pick<EvaluateOptions, "scenarios"> & { done: Row[] };

async function plannedForServer(flags: Flags, given: Given) {
  // Plan first, so that a wrong flag is reported before the server is contacted.
  const plan = planned(flags, given);
  if (flags.backend || !plan.options.backend) return plan;
  const { backend, notice } = await chooseBackend(flags, plan.options.backend, given.done);
  await say([notice]);
  return planned({ ...flags, backend }, given);
}

function planned(flags: Flags, given: Given) {
  const { runs, via, runTimeout, temperature, maxTokens, seed, toolChoice, stream, think, simulate } = flags;
  try {
    const misplaced = simulate && BACKEND_FLAGS.find((name) => flags[name] !== undefined);
    if (misplaced) throw new TypeError(`\`${misplaced}\` is for a real model, not for \`simulate\``);
    const { options: backend, server } = simulate ? {} : backendOf(flags);
    const options: EvaluateOptions = {
      ...{ ...given, backend, runs, via, runTimeout, temperature, maxTokens, seed, toolChoice, stream },
      simulate: simulate === true ? {} : simulate,
      settings: { budget_mode: flags.budgetMode, extra_flags: digestOf(flags.extraFlags) },
      ablations: flags.ablation,
      reasoningReplay: flags.reasoningReplay,
      budgetTokens: flags.budgetTokens,
      think: think === "true" || think === "false" ? think === "true" : think,
    };
    return { options, server, pending: pendingTrials(options) };
  } catch (error) {
    throw new UsageError(withFlagNames((error as Error).message, FLAGS));
  }
}

/** Rows store a hash of the server's flags, because the flags may hold an API key. */
const digestOf = (flags: readonly string[] | undefined) =>
  flags && createHash("sha256").update(JSON.stringify(flags)).digest("hex").slice(0, 6);

/** Restarts the server if it crashes. The run that was under way gets no row, and is made again. */
async function* onServer(server: ServerManager, options: EvaluateOptions): AsyncGenerator<Row> {
  for (const seconds of [...RESTART_SECONDS, undefined]) {
    await server.start();
    const backend = options.backend && { ...options.backend, contextLength: server.contextLength ?? undefined };
    try {
      for await (const row of evaluate({ ...options, backend })) {
        if (!server.isRunning) throw new BackendError("The server has ended.", { statusCode: 502 });
        yield row;
      }
      return;
    } catch (error) {
      if (!(error instanceof BackendError) || server.isRunning || seconds === undefined) throw error;
      await say([`The server has ended. It starts again in ${seconds} seconds.`]);
      await sleep(seconds * 1000);
    }
  }
}

/** Off a terminal, it prints a line every half minute. */
function progressBar(total: number): SingleBar {
  const bar = new SingleBar({
    format: "[{bar}] {value}/{total}, {eta_formatted} left  {last}",
    barsize: 24,
    etaBuffer: total + 1,
    noTTYOutput: true,
    notTTYSchedule: 30_000,
    formatTime: (seconds) => (Number.isFinite(seconds) ? `${Math.ceil(seconds / 60)} min` : "some time"),
    linewrap: true,
  });
  bar.start(total, 0, { last: "" });
  return bar;
}

function describe(row: Row): string {
  const outcome = row.correct ? "correct" : (row.error_type ?? "wrong");
  return printable(`${row.scenario}, ${row.ablation}: ${outcome}`);
}
