import { repairOutput } from "llmend/lite";

const schema = {
  type: "object",
  properties: { city: { type: "string" }, days: { type: "integer" } },
  required: ["city", "days"],
};
const [textarea, output] = document.querySelectorAll("textarea, output");

function show() {
  const result = repairOutput({ schema, input: textarea.value });
  output.textContent = result.success ? JSON.stringify(result.data) : result.errors[0].message;
}

textarea.addEventListener("input", show);
show();
