// llmend eval run --scenarios-from examples/evaluation/scenarios.js --backend-url URL --model NAME --out rows.jsonl
import { tool, Workflow } from "llmend/runner";

const fields = (properties) => ({ type: "object", properties, required: Object.keys(properties) });

export default [
  {
    name: "refund",
    description: "Refund an order once, and report the amount",
    userMessage: "Please refund order A-17.",
    workflow() {
      const refunded = [];
      const refund = tool({
        name: "refund",
        description: "Refund an order.",
        parameters: fields({ order: { type: "string" } }),
        callable({ order }) {
          refunded.push(order);
          return { cents: 1250 };
        },
      });
      const report = tool({
        name: "report",
        description: "Report what was refunded.",
        parameters: fields({ cents: { type: "integer" } }),
        callable: ({ cents }) => cents,
      });
      const workflow = new Workflow({
        name: "refund",
        tools: [refund, report],
        requiredSteps: ["refund"],
        terminalTool: "report",
        systemPromptTemplate: "You handle refunds.",
      });
      return { workflow, validateState: () => refunded.join() === "A-17" };
    },
    validate: ({ cents }) => cents === 1250,
    // Only `--simulate` needs this.
    solution: [
      { tool: "refund", args: { order: "A-17" } },
      { tool: "report", args: { cents: 1250 } },
    ],
  },
];
