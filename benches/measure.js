const ROUNDS = 9;
const ROUND_MILLISECONDS = 40;

async function timeOf(task, calls) {
  const start = performance.now();
  for (let call = 0; call < calls; call += 1) {
    const result = task();
    if (result instanceof Promise) await result;
  }
  return (performance.now() - start) / calls;
}

/** As `map`, with one item's work over before the next begins. */
export async function inTurn(items, work) {
  const results = [];
  for (const item of items) results.push(await work(item));
  return results;
}

/** How many calls fill a round. Finding out also warms the task up. */
async function callsPerRound(task) {
  let calls = 1;
  while ((await timeOf(task, calls)) * calls < ROUND_MILLISECONDS) calls *= 2;
  return calls;
}

/** Milliseconds a call for each task. The tasks take turns, so that a busy machine slows them alike. */
export async function sideBySide(tasks, rounds = ROUNDS) {
  const runs = await inTurn(Object.entries(tasks), async ([name, task]) => {
    return { name, task, calls: await callsPerRound(task), times: [] };
  });
  for (let round = 0; round < rounds; round += 1) {
    for (const run of runs) run.times.push(await timeOf(run.task, run.calls));
  }
  return Object.fromEntries(runs.map(({ name, times }) => [name, times.sort((a, b) => a - b)[rounds >> 1]]));
}

export const ratio = (value) => `${value.toFixed(value < 20 ? 1 : 0)}×`;

export function printTable(title, rows) {
  const lines = [Object.keys(rows[0]), Object.keys(rows[0]).map(() => "---"), ...rows.map(Object.values)];
  console.log(`\n${title}\n\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}

/** Each run is a name, a function from a size to a text, and the task to time on it. */
export async function printGrowth(subject, runs) {
  const rows = await inTurn(runs, async ([name, write, task]) => {
    const [small, large] = [write(1e5), write(1e6)];
    const time = await sideBySide({ small: () => task(small), large: () => task(large) });
    return {
      Input: name,
      "1 MB against 100 KB": ratio(time.large / time.small),
      "1 MB": `${time.large.toFixed(1)} ms`,
    };
  });
  printTable(`Growth of the time of ${subject} with ten times the input`, rows);
}
