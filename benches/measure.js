const ROUNDS = 9;
const ROUND_MILLISECONDS = 40;

function timeOf(task, calls) {
  const start = performance.now();
  for (let call = 0; call < calls; call += 1) task();
  return (performance.now() - start) / calls;
}

/** How many calls fill a round. Finding out also warms the task up. */
function callsPerRound(task) {
  let calls = 1;
  while (timeOf(task, calls) * calls < ROUND_MILLISECONDS) calls *= 2;
  return calls;
}

/** Milliseconds a call for each task. The tasks take turns, so that a busy machine slows them alike. */
export function sideBySide(tasks) {
  const runs = Object.entries(tasks).map(([name, task]) => ({ name, task, calls: callsPerRound(task), times: [] }));
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const run of runs) run.times.push(timeOf(run.task, run.calls));
  }
  return Object.fromEntries(runs.map(({ name, times }) => [name, times.sort((a, b) => a - b)[ROUNDS >> 1]]));
}

export const ratio = (value) => `${value.toFixed(value < 20 ? 1 : 0)}×`;

export function printTable(title, rows) {
  const lines = [Object.keys(rows[0]), Object.keys(rows[0]).map(() => "---"), ...rows.map(Object.values)];
  console.log(`\n${title}\n\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}

/** Each run is a name, a function from a size to a text, and the task to time on it. */
export function printGrowth(subject, runs) {
  const rows = runs.map(([name, write, task]) => {
    const [small, large] = [write(1e5), write(1e6)];
    const time = sideBySide({ small: () => task(small), large: () => task(large) });
    return {
      Input: name,
      "1 MB against 100 KB": ratio(time.large / time.small),
      "1 MB": `${time.large.toFixed(1)} ms`,
    };
  });
  printTable(`Growth of the time of ${subject} with ten times the input`, rows);
}
