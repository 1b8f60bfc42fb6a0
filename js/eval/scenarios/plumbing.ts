// Scenarios that test whether a model can call tools at all.
import { type Design, step } from "./design.js";

const GUSTS: Record<string, number> = { Utsira: 62, Utklippan: 48 };

export const PLUMBING: Design[] = [
  {
    name: "basic_2step",
    description: "One look-up, then finish",
    tags: ["plumbing"],
    role: "You help harbour pilots.",
    userMessage: "How deep is the harbour of Skarvik?",
    tools: (world) => [
      world.lookup("get_harbour", "Get the facts of a harbour.", "name", {
        records: { Skarvik: { depth_m: 14, berths: 6 } },
        decoys: { Skarsund: { depth_m: 9, berths: 3 } },
        isCanned: true,
      }),
    ],
    steps: [step("get_harbour", { name: "Skarvik" })],
    answer: { depth_m: 14 },
    mistake: { depth_m: 6 },
  },
  {
    name: "sequential_3step",
    description: "Two required steps before finishing",
    tags: ["plumbing"],
    role: "You study weather records.",
    userMessage: "Load the readings of the station Utsira, summarise them, and tell me the strongest gust.",
    tools: (world) => [
      world.lookup("load_readings", "Load a station's readings.", "station", {
        records: { Utsira: "Loaded 24 readings." },
        decoys: { Utklippan: "Loaded 21 readings." },
        isCanned: true,
      }),
      world.tool("summarise_readings", "Summarise the readings that are loaded.", {}, () => {
        const station = world.isStateful ? world.found("load_readings").at(-1) : "Utsira";
        if (!station) throw new Error("No readings are loaded.");
        world.note("summarise_readings", station);
        return { mean_wind_kmh: 31, strongest_gust_kmh: GUSTS[station] };
      }),
    ],
    steps: [step("load_readings", { station: "Utsira" }), step("summarise_readings", {})],
    answer: { gust_kmh: 62 },
    mistake: { gust_kmh: 31 },
    validateState: (world) => world.found("summarise_readings").includes("Utsira"),
  },
  {
    name: "error_recovery",
    description: "The natural format of an argument throws, and the message gives the fix",
    tags: ["plumbing", "error_recovery"],
    role: "You read tide tables.",
    userMessage: "How high is the tide on 2031-03-09?",
    tools: (world) => [
      world.lookup("get_tide", "Get the high tide of a day.", "date", {
        records: { "09.03.2031": { height_cm: 187 } },
        decoys: { "03.09.2031": { height_cm: 142 } },
        format: [/^\d\d\.\d\d\.\d{4}$/, "written DD.MM.YYYY, such as 31.01.2031"],
      }),
    ],
    steps: [{ ...step("get_tide", { date: "2031-03-09" }), throws: true }, step("get_tide", { date: "09.03.2031" })],
    answer: { height_cm: 187 },
    mistake: { height_cm: 142 },
  },
];
