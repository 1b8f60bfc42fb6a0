import type { Reviewer } from "./review.js";
import type { Generated, Part } from "./types.js";

export async function mendWhole(result: Generated, reviewer: Reviewer): Promise<Generated> {
  const parts = result.content as Part[];
  const joined = (type: "text" | "reasoning") => parts.map((part) => (part.type === type ? part.text : "")).join("");
  const calls = parts.filter(reviewer.isReviewed);
  const changes = await reviewer.review({ text: joined("text"), reasoning: joined("reasoning"), calls }, result);

  const mended = new Map<Part, Part | undefined>(calls.map((call, index) => [call, changes.calls[index]]));
  const firstText = parts.find(({ type }) => type === "text");
  const content = parts.flatMap((part): Part[] => {
    if (part.type !== "text" || changes.text === null) return [mended.get(part) ?? part];
    return part === firstText && changes.text ? [{ ...part, text: changes.text }] : [];
  });
  const reasoning: Part[] = changes.reasoning ? [{ type: "reasoning", text: changes.reasoning }] : [];
  return { ...result, ...changes.ending, content: [...reasoning, ...content, ...changes.rescued] };
}
