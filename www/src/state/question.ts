// The fields of the "Ask a model" form.
import type { Part } from "./texts.js";

export const BACKEND_NAMES = {
  ollama: "Ollama",
  llamaserver: "llama-server",
  vllm: "vLLM",
  openai: "OpenAI-compatible",
};

export interface Question {
  backend: keyof typeof BACKEND_NAMES;
  address: string;
  model: string;
  key: string;
  /** Seconds of silence after which the page gives up. */
  timeout: number;
  /** The Tool calls view needs another kind of prompt than Repair and Stream do. */
  prompts: Record<Part, string>;
}

export type SavedQuestion = Omit<Question, "key">;

export const FIRST_QUESTION: Question = {
  backend: "ollama",
  address: "http://127.0.0.1:11434",
  model: "",
  key: "",
  timeout: 60,
  prompts: {
    repair:
      "Make up an order from a tea shop, as JSON with orderId, customer, status, items (name, quantity) and gift.",
    tools: "What will the weather be in Oslo for the next three days?",
  },
};

/** An address can carry a key too: `https://user:KEY@host/v1?key=KEY`, or `https://host/KEY/v1` behind a gateway. */
export function withoutKey({ key, address, ...question }: Question): SavedQuestion {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return { ...question, address: "" };
  const isKeyInAddress = key.trim() !== "" && address.replace(/[?#].*/s, "").includes(`/${key.trim()}`);
  return { ...question, address: url.origin + (isKeyInAddress || url.pathname === "/" ? "" : url.pathname) };
}

export function isSavedQuestion(value: unknown): value is SavedQuestion {
  const { backend, address, model, timeout, prompts } = (value ?? {}) as Partial<SavedQuestion>;
  return (
    Object.keys(BACKEND_NAMES).some((name) => name === backend) &&
    typeof timeout === "number" &&
    [address, model, prompts?.repair, prompts?.tools].every((text) => typeof text === "string")
  );
}
