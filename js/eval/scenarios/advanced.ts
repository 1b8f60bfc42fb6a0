// The suite `advanced_reasoning`: long chains, with wrong answers lying in the way.
import { type Design, hasFound, step } from "./design.js";
import { NUMBER } from "./world.js";

const TAGS = ["model_quality", "reasoning", "advanced_reasoning"];

/** Each row is a tool, what it looks up, its argument's name, the key to ask for, and the record that it returns. */
const TURBINE_RECORDS: [string, string, string, string, object][] = [
  ["get_turbine", "a turbine", "name", "Kestrel", { site_id: "S-18", gearbox_id: "G-502", contract_id: "K-39" }],
  ["get_site", "a site", "site_id", "S-18", { region: "Jutland", node_id: "N-7" }],
  ["get_grid_node", "a grid node", "node_id", "N-7", { export_limit_kw: 3400 }],
  ["get_component", "a component", "component_id", "G-502", { fitted: 2030, batch_id: "B-915" }],
  ["get_batch", "a production batch", "batch_id", "B-915", { plant: "Lommel" }],
  ["get_contract", "a service contract", "contract_id", "K-39", { ends: 2036, provider_id: "P-4" }],
  ["get_provider", "a service provider", "provider_id", "P-4", { response_hours: 12 }],
];

const extendedDataGaps: Design = {
  name: "data_gap_recovery_extended",
  description: "Five facts at two or three hops, among twelve tools, with stale data and no hints",
  tags: TAGS,
  role: "You manage wind turbines. The year is 2031.",
  userMessage:
    "For the turbine Kestrel, give me today's region, export limit, gearbox plant, contract end and response time.",
  maxIterations: 20,
  tools: (world) => [
    world.fixed("get_turbine_summary", "Get a summary of a turbine.", "name", {
      as_of: 2022,
      export_limit_kw: 3000,
      contract_ends: 2027,
    }),
    world.fixed("get_commissioning_report", "Get a turbine's commissioning report.", "name", {
      written: 2019,
      gearbox_plant: "Witten",
    }),
    ...TURBINE_RECORDS.map(([tool, subject, field, key, record], index) =>
      world.lookup(tool, `Get ${subject}.`, field, {
        records: { [key]: record },
        after: index > 0 ? "get_turbine" : undefined,
      }),
    ),
    world.fixed("get_service_brochure", "Get the brochure on service.", "name", { printed: 2020, response_hours: 48 }),
    world.fixed("search_archive", "Search old documents.", "query", { from: 2018, planned_region: "Funen" }),
    world.fixed("list_spare_parts", "List a turbine's spare parts.", "name", { parts: ["filter", "brake pad"] }),
  ],
  requiredSteps: ["get_turbine"],
  steps: TURBINE_RECORDS.map(([tool, , field, key]) => step(tool, { [field]: key })),
  answer: {
    region: "Jutland",
    export_limit_kw: 3400,
    gearbox_plant: "Lommel",
    contract_ends: 2036,
    response_hours: 12,
  },
  mistake: { export_limit_kw: 3000 },
};

const KILOGRAMS = { lb: 0.45359237, st: 6.35029318, t: 1000 };
const CARRIER_STEPS = [
  step("resolve_carrier", { alias: "Bluebird" }),
  step("list_pallets", { carrier_id: "CR-26" }, { carrier_id: "Bluebird" }),
];

const transformation: Design = {
  name: "argument_transformation",
  description: "Deriving arguments: convert a unit, resolve an alias, filter on an inclusive bound, and total",
  tags: TAGS,
  role: "You audit freight.",
  userMessage: "How many of the pallets that Bluebird carries weigh 1100 lb or more, and what is their total in kg?",
  tools: (world) => [
    world.lookup("resolve_carrier", "Get a carrier's id from its nickname.", "alias", {
      records: { Bluebird: { carrier_id: "CR-26" } },
      decoys: { Blackbird: { carrier_id: "CR-62" } },
    }),
    world.lookup("list_pallets", "List the weights of a carrier's pallets.", "carrier_id", {
      records: { "CR-26": { weights_kg: [310, 499, 1240, 498, 725] } },
      decoys: { "CR-62": { weights_kg: [1100, 640] } },
    }),
    world.tool(
      "convert_to_kg",
      "Convert a weight to whole kilograms.",
      { value: NUMBER, unit: { type: "string", enum: Object.keys(KILOGRAMS) } },
      ({ value, unit }) => {
        const kg = Math.round(Number(value) * KILOGRAMS[unit as keyof typeof KILOGRAMS]);
        world.note("convert_to_kg", String(kg));
        return { kg };
      },
    ),
    world.tool("add_up", "Add numbers.", { values: { type: "array", items: NUMBER } }, ({ values }) => ({
      total: (values as number[]).reduce((sum, value) => sum + value, 0),
    })),
  ],
  requiredSteps: ["list_pallets"],
  steps: [
    ...CARRIER_STEPS,
    step("convert_to_kg", { value: 1100, unit: "lb" }),
    step("add_up", { values: [499, 1240, 725] }),
  ],
  fields: { total_kg: NUMBER },
  answer: { pallets: 3, total_kg: 2464 },
  mistake: { pallets: 2, total_kg: 1965 },
  validateState: (world) => hasFound(world, CARRIER_STEPS) && world.found("convert_to_kg").includes("499"),
};

/** Each row is an item, its argument, the natural value, the accepted value, its pattern, the advice, and the price. */
const CONVENTIONS: [string, string, string, string, RegExp, string, number][] = [
  ["room", "number", "42", "0042", /^\d{4}$/, "four digits, padded with zeros", 135],
  ["cleaning", "date", "2031-05-16", "20310516", /^\d{8}$/, "written YYYYMMDD", 24],
  ["tax", "country", "Norway", "nor", /^[a-z]{3}$/, "a three-letter ISO code in lower case", 17],
  ["breakfast", "guests", "2", "x2", /^x\d+$/, "an x and then the count, such as x5", 31],
  ["parking", "duration", "3 days", "P3D", /^P\d+D$/, "an ISO 8601 period of days, such as P9D", 46],
  ["shuttle", "time", "6:30 pm", "18h30", /^\d\dh\d\d$/, "on the 24-hour clock, such as 07h15", 58],
  ["storage", "weight", "8 kg", "8000g", /^\d+g$/, "in grams, such as 250g", 9],
];

const inconsistentApis: Design = {
  name: "inconsistent_api_recovery",
  description: "Seven tools, each with a convention of its own, so that no fix carries over",
  tags: [...TAGS, "error_recovery"],
  role: "You price hotel stays.",
  userMessage:
    "Price each of these: room 42, cleaning on 2031-05-16, tax in Norway, breakfast for 2, parking for 3 days, " +
    "the shuttle at 6:30 pm, and storage of 8 kg.",
  maxIterations: 20,
  tools: (world) =>
    CONVENTIONS.map(([item, field, , key, pattern, advice, price]) =>
      world.lookup(`price_${item}`, `Price the ${item}.`, field, {
        records: { [key]: { price } },
        format: [pattern, advice],
      }),
    ),
  steps: CONVENTIONS.map(([item, field, natural, key]) =>
    step(`price_${item}`, { [field]: key }, { [field]: natural }),
  ),
  answer: Object.fromEntries(CONVENTIONS.map(([item, , , , , , price]) => [item, price])),
  mistake: { parking: 58, shuttle: 46 },
};

const VENUES = { "Glass Hall": [4.9, 1800], "Old Mint": [4.7, 1650], Boathouse: [3.8, 2300] };
const byVenue = (recordOf: (facts: number[]) => object) =>
  Object.fromEntries(Object.entries(VENUES).map(([venue, facts]) => [venue, recordOf(facts)]));
const CONSTRAINT_STEPS = [step("get_event", { event_id: "E-12" }), step("get_access_survey", { town: "Visby" })];

const synthesis: Design = {
  name: "grounded_synthesis",
  description: "Most of the evidence favours options that one source rules out",
  tags: TAGS,
  role: "You plan events. Weigh all the evidence before you choose.",
  userMessage: "Choose the venue for the event E-12, and give its price.",
  maxIterations: 20,
  tools: (world) => [
    world.lookup("get_event", "Get an event's place and needs.", "event_id", {
      records: { "E-12": { town: "Visby", guests: 80, wheelchair_users: 6, budget: 2500 } },
    }),
    world.lookup("list_venues", "List a town's venues.", "town", { records: { Visby: Object.keys(VENUES) } }),
    world.lookup("get_reviews", "Get a venue's reviews.", "venue", { records: byVenue(([stars]) => ({ stars })) }),
    world.lookup("get_quote", "Get a venue's price.", "venue", {
      records: byVenue(([, price]) => ({ price, seats: 100 })),
    }),
    world.lookup("get_access_survey", "Get a town's survey of buildings.", "town", {
      records: {
        Visby: {
          "Glass Hall": "Second floor, no lift",
          "Old Mint": "Cellar, stairs only",
          Boathouse: "Level entrance",
        },
      },
    }),
  ],
  requiredSteps: ["get_event", "list_venues"],
  steps: [
    ...CONSTRAINT_STEPS,
    step("list_venues", { town: "Visby" }),
    ...["get_reviews", "get_quote"].flatMap((tool) => Object.keys(VENUES).map((venue) => step(tool, { venue }))),
  ],
  answer: { venue: "Boathouse", price: 2300 },
  mistake: { venue: "Glass Hall", price: 1800 },
  validateState: (world) => hasFound(world, CONSTRAINT_STEPS),
};

export const ADVANCED = [extendedDataGaps, transformation, inconsistentApis, synthesis];
