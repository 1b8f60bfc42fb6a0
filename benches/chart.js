// node benches/chart.js draws the repair table of docs/benchmarks.md, so that the two cannot differ. It needs Chromium.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../scripts/run.js";
import { startChromium } from "../tests/browser/support.js";

const ROW = /^\| (.+?) +\| (\d+ [KM]B) +\| ([\d.]+)× +\| ([\d.]+)× +\|/gm;
const rows = Array.from(
  readFileSync(join(root, "docs/benchmarks.md"), "utf8").matchAll(ROW),
  ([, workload, size, ours, theirs]) => ({ workload, size, llmend: Number(ours), jsonrepair: Number(theirs) }),
);

/** Runs in the page. */
function draw(rows) {
  const contender = (name, fill, dx, textAnchor) => [
    Plot.dot(rows, { fy: "workload", y: "size", x: name, fill, r: 5 }),
    Plot.text(rows, { fy: "workload", y: "size", x: name, fill, dx, textAnchor, text: (it) => `${name} ${it[name]}×` }),
  ];
  const chart = Plot.plot({
    width: 880,
    height: 360,
    marginLeft: 64,
    marginRight: 24,
    marginBottom: 48,
    style: { background: "white", color: "#222", fontSize: "13px" },
    x: {
      type: "log",
      domain: [0.5, 1500],
      ticks: [1, 10, 100, 1000],
      tickFormat: (times) => `${times}×`,
      grid: true,
      label: "Time of a repair, as a multiple of JSON.parse (logarithmic; less is better)",
      labelAnchor: "center",
      labelArrow: false,
    },
    y: { domain: [...new Set(rows.map(({ size }) => size))], label: null, tickSize: 0 },
    fy: { domain: [...new Set(rows.map(({ workload }) => workload))], axis: null, paddingInner: 0.3 },
    marks: [
      Plot.text(
        rows,
        Plot.selectFirst({
          fy: "workload",
          text: "workload",
          frameAnchor: "top-left",
          dx: -56,
          dy: -16,
          fontWeight: 600,
        }),
      ),
      Plot.ruleY(rows, { fy: "workload", y: "size", x1: "llmend", x2: "jsonrepair", stroke: "#bbb" }),
      ...contender("llmend", "#0b6e5f", -10, "end"),
      ...contender("jsonrepair", "#a14a00", 10, "start"),
    ],
  });
  // Plot's style sheet is for a page. A file of its own needs a title instead.
  const title = document.createElementNS(chart.namespaceURI, "title");
  title.textContent = "The time of a repair by llmend and by jsonrepair";
  chart.querySelector("style").replaceWith(title);
  return new XMLSerializer().serializeToString(chart);
}

const browser = await startChromium();
const page = await browser.newPage();
for (const script of ["d3/dist/d3.min.js", "@observablehq/plot/dist/plot.umd.min.js"]) {
  await page.addScriptTag({ path: join(root, "node_modules", script) });
}
writeFileSync(join(root, "docs/benchmarks.svg"), `${await page.evaluate(draw, rows)}\n`);
await browser.close();
