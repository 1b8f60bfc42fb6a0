// deno run main.ts, in a project that has llmend installed. It needs no permissions.
import { repairOutput } from "llmend";

const schema = {
  type: "object",
  properties: { city: { type: "string" }, days: { type: "integer" } },
  required: ["city", "days"],
};
const result = repairOutput({ schema, input: "Here you are: {city: 'Oslo', days: \"3\",}" });

console.log(result.data);
for (const edit of result.edits) console.log(`${edit.risk}: ${edit.message}`);
