import {
  DEFAULT_STRATEGIES,
  type RepairInput,
  type ToolsInput,
  type ViewName,
  type Workspace,
} from "../../../js/playground/workspace.js";

export interface Example {
  title: string;
  about: string;
  view: ViewName;
  input: Partial<Pick<Workspace, "repair" | "tools">>;
}

const repairing = (text: string, schema = "", more?: Partial<RepairInput>): { repair: RepairInput } => ({
  repair: { text, schema, strategies: DEFAULT_STRATEGIES, maxRisk: "lossy", ...more },
});

const ORDER = repairing(
  `Sure! Here is the order you asked for:

\`\`\`json
{
  order_id: "1042",
  "customer": 'Zoë Müller',
  "status": "Shipped",
  "items": [
    {"name": "Green tea", "quantity": 2} // on offer
    {"name": "Teapot", "quantity": 1},
  ],
  "gift": True
}
\`\`\``,
  `{
  "type": "object",
  "properties": {
    "orderId": { "type": "integer" },
    "customer": { "type": "string" },
    "status": { "enum": ["pending", "shipped"] },
    "items": {
      "type": "array",
      "items": {
        "properties": {
          "name": { "type": "string" },
          "quantity": { "type": "integer" }
        },
        "required": ["name", "quantity"]
      }
    },
    "gift": { "type": "boolean" }
  },
  "required": ["orderId", "customer", "items"],
  "additionalProperties": false
}`,
);

const BOOKS = `{
  "type": "array",
  "items": {
    "type": "object",
    "properties": {
      "title": { "type": "string" },
      "year": { "type": "integer" }
    },
    "required": ["title", "year"]
  }
}`;

const INVOICE = `{
  "type": "object",
  "properties": {
    "paid": { "type": "boolean" },
    "total": { "type": "number" },
    "due": { "type": "string", "format": "date" },
    "tax": { "type": ["number", "null"] }
  }
}`;

const MEETING = `{
  "type": "object",
  "properties": { "starts": { "type": "Date" } },
  "required": ["starts"]
}`;

const TOOLS = `[
  {
    "name": "get_weather",
    "parameters": {
      "type": "object",
      "properties": {
        "city": { "type": "string" },
        "days": { "type": "integer" }
      },
      "required": ["city"]
    }
  },
  {
    "name": "answer",
    "parameters": { "type": "object", "required": ["text"] }
  }
]`;

const calling = (text: string, more?: Partial<ToolsInput>): { tools: ToolsInput } => ({
  tools: { text, tools: TOOLS, finishReason: "stop", terminalTool: "answer", requiredSteps: ["get_weather"], ...more },
});

const HERMES = calling(`I'll look that up.
<tool_call>
{"name": "getWeather", "arguments": {City: 'Oslo', "days": "3",}}
</tool_call>`);

export const FIRST: Workspace = { view: "repair", ...ORDER, ...HERMES };

export const EXAMPLES: Example[] = [
  {
    view: "repair",
    title: "A chatty order",
    about: "Prose, a fence, loose syntax, and keys and types that are nearly right.",
    input: ORDER,
  },
  {
    view: "repair",
    title: "Cut off",
    about: "The tokens ran out. What is whole is kept, and the result says that it is lossy.",
    input: repairing(
      '[\n  {"title": "Middlemarch", "year": 1871},\n  {"title": "Kokoro", "year": 1914},\n  {"title": "Things Fall Ap',
      BOOKS,
    ),
  },
  {
    view: "repair",
    title: "Quotes and backslashes",
    about: "Nothing was escaped, and there is no schema to lean on.",
    input: repairing('{\n  "review": "She called it "a triumph" and left.",\n  "path": "C:\\Users\\new\\notes.txt"\n}'),
  },
  {
    view: "repair",
    title: "A wrapper and a draft",
    about: "The draft in the reasoning is not the answer, and the list is one key too deep.",
    input: repairing(
      '<think>Maybe [{"title": "?", "year": 0}]. No.</think>\n{"books": [{"Title": "Emma", "Year": "1815"}]}',
      BOOKS,
    ),
  },
  {
    view: "repair",
    title: "A refusal",
    about: "No year is invented. The error names the fields instead.",
    input: repairing('[{"title": "Beowulf", "year": "about 1000"}, {"title": "Emma"}]', BOOKS),
  },
  {
    view: "repair",
    title: "Values in words",
    about: "Lenient readings take a yes, a price and a date as a person would write them.",
    input: repairing(
      '{\n  "paid": "Yes",\n  "total": "$1,200.50",\n  "due": "March 3rd, 2025",\n  "tax": "N/A"\n}',
      INVOICE,
      {
        lenient: ["booleans", "numbers", "nulls", "dates"],
      },
    ),
  },
  {
    view: "repair",
    title: "A time with no zone",
    about: "It could be any of several moments, so it is refused until you choose a time zone.",
    input: repairing('{"starts": "2025-03-03T09:30:00"}', MEETING),
  },
  {
    view: "tools",
    title: "A call written as text",
    about: "Hermes markup, with a misspelt name and loose arguments.",
    input: HERMES,
  },
  {
    view: "tools",
    title: "XML and Python",
    about: "Two more of the dialects, in one reply.",
    input: calling(
      '<function=get_weather>\n<parameter=city>\nLima\n</parameter>\n<parameter=days>\n2\n</parameter>\n</function>\n[get_weather(city="Quito")]',
    ),
  },
  {
    view: "tools",
    title: "A cut-off call",
    about: "Half a city's name is no argument, so nothing runs.",
    input: calling('<tool_call>\n{"name": "get_weather", "arguments": {"city": "San Fr', { finishReason: "length" }),
  },
  {
    view: "tools",
    title: "Answering too early",
    about: "The call is sound, but a required step has not been done.",
    input: calling('```json\n{"name": "answer", "arguments": {"text": "It is sunny."}}\n```'),
  },
  {
    view: "tools",
    title: "Only a mention",
    about: "The model offers a call and does not make it. In a plain chat, that is an answer.",
    input: calling(
      'I could run [get_weather(city="Paris")] for you, but there is a Paris in Texas too.\nWhich one do you mean?',
      {
        isChat: true,
        requiredSteps: [],
      },
    ),
  },
  {
    view: "tools",
    title: "A call in the reasoning field",
    about: "The model forgot to end its reasoning, so the backend sent no text.",
    input: calling("", {
      reasoning:
        'I need the forecast first.\n<tool_call>\n{"name": "get_weather", "arguments": {"city": "Accra", "days": "2"}}\n</tool_call>',
    }),
  },
  {
    view: "stream",
    title: "A list that grows",
    about: "Reasoning is skipped, and keys and types are fitted as they arrive.",
    input: repairing(
      `<think>Three will do.</think>
Here you are:
[
  {Title: 'Middlemarch', Year: "1871"},
  {Title: 'The Tale of Genji', Year: "1021"},
  {Title: 'One Hundred Years of Solitude', Year: "1967"},
]`,
      BOOKS,
    ),
  },
];
