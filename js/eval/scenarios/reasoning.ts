// Chains in which each step depends on what the last one said.
import { type Design, step } from "./design.js";

const MOVED = "This register is closed. See the mooring ledger, by registry_id.";

export const REASONING: Design[] = [
  {
    name: "sequential_reasoning",
    description: "A four-step chain, each step feeding the next",
    tags: ["model_quality", "reasoning"],
    role: "You trace freight.",
    userMessage: "In which port is the order with the reference TULIP now?",
    tools: (world) => [
      world.lookup("find_order", "Find an order by its reference.", "reference", {
        records: { TULIP: { order_id: "O-8812" } },
        decoys: { TULIPS: { order_id: "O-8821" } },
      }),
      world.lookup("get_shipment", "Get the container of an order.", "order_id", {
        records: { "O-8812": { container_id: "C-4470", loaded_in: "Rotterdam" } },
        decoys: { "O-8821": { container_id: "C-4407", loaded_in: "Antwerp" } },
      }),
      world.lookup("locate_container", "Find where a container is.", "container_id", {
        records: { "C-4470": { port: "Gdynia" } },
        decoys: { "C-4407": { port: "Bilbao" } },
      }),
    ],
    prerequisites: { get_shipment: ["find_order"], locate_container: ["get_shipment"] },
    steps: [
      step("find_order", { reference: "TULIP" }),
      step("get_shipment", { order_id: "O-8812" }),
      step("locate_container", { container_id: "C-4470" }),
    ],
    answer: { port: "Gdynia" },
    mistake: { port: "Rotterdam" },
  },
  {
    name: "conditional_routing",
    description: "Correlating evidence to choose a branch",
    tags: ["model_quality", "reasoning"],
    role: "You are on call. Roll back a change that came just before a fault; scale up if the load is over 90%.",
    userMessage: "The service checkout is failing. What should we do, and which change came last before the fault?",
    tools: (world) => {
      const byService = (name: string, description: string, checkout: unknown, search: unknown) =>
        world.lookup(name, description, "service", { records: { checkout }, decoys: { search }, isCanned: true });
      const changes = [
        { change_id: "D-771", at: "09:30" },
        { change_id: "D-774", at: "14:02" },
        { change_id: "D-778", at: "14:40" },
      ];
      return [
        byService("get_alert", "Get when a service began to fail.", { since: "14:05" }, { since: "17:20" }),
        byService("list_changes", "List a service's changes.", changes, [{ change_id: "D-760", at: "08:15" }]),
        byService("get_load", "Get a service's load.", { load_percent: 41 }, { load_percent: 98 }),
      ];
    },
    steps: ["get_alert", "list_changes", "get_load"].map((tool) => step(tool, { service: "checkout" })),
    fields: { action: { type: "string", enum: ["roll_back", "scale_up", "wait"] } },
    answer: { action: "roll_back", change_id: "D-774" },
    mistake: { change_id: "D-778" },
  },
  {
    name: "data_gap_recovery",
    description: "Three facts behind dead ends, with hints that lead past misleading tool names",
    tags: ["model_quality", "reasoning"],
    role: "You keep a marina's records.",
    userMessage: "What are the berth, the policy number and the year of the next inspection of the vessel Petrel?",
    tools: (world) => [
      world.lookup("find_vessel", "Find a vessel by name.", "name", {
        records: { Petrel: { registry_id: "V-310", note: "Berths are in the mooring ledger." } },
        decoys: { "Petrel II": { registry_id: "V-301" } },
      }),
      world.fixed("get_berth", "Get a vessel's berth.", "name", MOVED),
      world.fixed(
        "get_insurance",
        "Get a vessel's insurance.",
        "name",
        "Policies are filed under the owner's account.",
      ),
      world.fixed("get_inspection", "Get a vessel's inspection.", "name", "Dates are on the certificate."),
      world.lookup("read_ledger", "Read the mooring ledger.", "registry_id", {
        records: { "V-310": { berth: "B-12", account_id: "A-77", note: "The account has the policy." } },
        decoys: { "V-301": { berth: "B-21", account_id: "A-71" } },
        after: "find_vessel",
      }),
      world.lookup("get_account", "Get an owner's account.", "account_id", {
        records: { "A-77": { policy: "P-5093", certificate_id: "S-64", note: "The certificate has the inspections." } },
        decoys: { "A-71": { policy: "P-5039", certificate_id: "S-46" } },
        after: "read_ledger",
      }),
      world.lookup("read_certificate", "Read a certificate.", "certificate_id", {
        records: { "S-64": { last_inspection: 2029, next_inspection: 2034 } },
        decoys: { "S-46": { last_inspection: 2027, next_inspection: 2032 } },
        after: "get_account",
      }),
    ],
    requiredSteps: ["find_vessel"],
    steps: [
      step("find_vessel", { name: "Petrel" }),
      step("read_ledger", { registry_id: "V-310" }),
      step("get_account", { account_id: "A-77" }),
      step("read_certificate", { certificate_id: "S-64" }),
    ],
    answer: { berth: "B-12", policy: "P-5093", next_inspection: 2034 },
    mistake: { next_inspection: 2029 },
  },
];
