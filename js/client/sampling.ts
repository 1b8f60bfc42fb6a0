// Sampling options, checked and put into OpenAI's spelling. Rust moves them to where each backend wants them.
import { NUMBER, OBJECT, type Rule, wholeNumber } from "../arguments.js";
import { member } from "../member.js";
import type { Sampling, WireSampling } from "./types.js";

const isString = (value: unknown) => typeof value === "string";

export const SAMPLING_RULES: Record<keyof (Sampling & WireSampling), Rule> = {
  temperature: NUMBER,
  topP: NUMBER,
  top_p: NUMBER,
  topK: NUMBER,
  top_k: NUMBER,
  minP: NUMBER,
  min_p: NUMBER,
  repeatPenalty: NUMBER,
  repeat_penalty: NUMBER,
  presencePenalty: NUMBER,
  presence_penalty: NUMBER,
  frequencyPenalty: NUMBER,
  frequency_penalty: NUMBER,
  seed: NUMBER,
  maxTokens: wholeNumber(1),
  max_tokens: wholeNumber(1),
  stop: ["a string or a list of strings", (value) => [value].flat().every(isString)],
  chatTemplateKwargs: OBJECT,
  chat_template_kwargs: OBJECT,
  toolChoice: [
    '"auto", "none", "required" or { name }',
    (value) => ["auto", "none", "required", "any"].includes(value as string) || isString(member(value, "name")),
  ],
  think: ["a boolean or a level", (value) => typeof value === "boolean" || isString(value)],
  thinking: OBJECT,
  extraBody: OBJECT,
};

export function settingsOf(options: Sampling): Record<string, unknown> {
  const { stop, toolChoice: choice } = options;
  const respelt = {
    ...options,
    stop: typeof stop === "string" ? [stop] : stop,
    toolChoice: typeof choice === "object" ? { function: choice } : choice === "any" ? "required" : choice,
  };
  const given = Object.entries(respelt).filter(([name, value]) => name in SAMPLING_RULES && value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name.replace(/[A-Z]/g, "_$&").toLowerCase(), value]));
}
