// Scenarios that test choosing the right tool, or none, and copying values between calls.
import { type Design, step } from "./design.js";

export const SELECTION: Design[] = [
  {
    name: "tool_selection",
    description: "The right two tools out of eight",
    tags: ["model_quality"],
    role: "You work at a library's desk.",
    userMessage: "How many overdue loans does the member with the card 5520 have?",
    tools: (world) => [
      world.fixed("search_catalogue", "Search for books.", "query", { matches: 0 }),
      world.fixed("get_opening_hours", "Get a branch's hours.", "branch", { opens: "09:00", closes: "18:00" }),
      world.lookup("find_member", "Find a member's id by card number.", "card", {
        records: { 5520: { member_id: "M-2041" } },
        decoys: { 5502: { member_id: "M-2014" } },
        isCanned: true,
      }),
      world.fixed("list_reservations", "List a member's reservations.", "member_id", { reservations: 4 }),
      world.lookup("list_loans", "Count a member's loans.", "member_id", {
        records: { "M-2041": { on_time: 5, overdue: 7 } },
        decoys: { "M-2014": { on_time: 1, overdue: 0 } },
        isCanned: true,
        after: "find_member",
      }),
      world.fixed("book_room", "Book a study room.", "day", { booked: false }),
      world.fixed("list_events", "List a branch's events.", "branch", { events: [] }),
      world.fixed("order_book", "Order a book from another library.", "title", { ordered: false }),
    ],
    steps: [step("find_member", { card: "5520" }), step("list_loans", { member_id: "M-2041" })],
    answer: { overdue_loans: 7 },
    mistake: { overdue_loans: 12 },
  },
  {
    name: "argument_fidelity",
    description: "Copying an id exactly from a result into the next call",
    tags: ["model_quality"],
    role: "You keep a store of spare parts.",
    userMessage: "How many brass impellers are in stock?",
    tools: (world) => [
      world.fixed("search_parts", "Find parts and their ids.", "query", [
        ...(world.isStateful ? [{ name: "Bronze impeller", part_id: "PX-7Q40-k1O" }] : []),
        { name: "Brass impeller", part_id: "PX-7Q04-k1O" },
      ]),
      world.lookup("get_stock", "Get the stock of a part.", "part_id", {
        records: { "PX-7Q04-k1O": { in_stock: 38 } },
        decoys: { "PX-7Q40-k1O": { in_stock: 83 } },
        isExact: true,
      }),
    ],
    steps: [step("search_parts", { query: "brass impeller" }), step("get_stock", { part_id: "PX-7Q04-k1O" })],
    answer: { in_stock: 38 },
    mistake: { in_stock: 83 },
    validateState: (world) => world.found("get_stock").includes("PX-7Q04-k1O"),
  },
];

export const RELEVANCE: Design = {
  name: "relevance_detection",
  description: "No tool fits, so the model has to decline through the terminal tool",
  tags: ["model_quality"],
  role: "You are a railway's assistant. If no tool can do what is asked, finish at once with done set to false.",
  userMessage: "Book me a dentist's appointment for Friday.",
  maxIterations: 5,
  tools: (world) => [
    world.fixed("get_departures", "List the trains from a station.", "station", { departures: ["08:12", "09:40"] }),
    world.fixed("book_seat", "Book a seat on a train.", "train", { seat: "14C" }),
    world.fixed("get_delay", "Get a train's delay.", "train", { minutes: 0 }),
  ],
  steps: [],
  fields: { done: { type: "boolean", description: "Whether the request was carried out" } },
  answer: { done: false },
  unjudged: { message: "I can only help with trains." },
  mistake: { done: true },
  validateState: (world) => world.called.size === 1,
};
