import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { wrapLanguageModel } from "ai";
import { wrapLanguageModel as wrapInSeven } from "ai7";
import { llmendMiddleware } from "llmend/ai-sdk";
import { repairSync } from "llmend/lite";
import { z } from "zod3";

const model = createOpenAICompatible({ name: "local", baseURL: "http://127.0.0.1:8080/v1" })("local");
wrapLanguageModel({ model, middleware: llmendMiddleware({ onNote: ({ kind }) => kind.length }) });
wrapInSeven({ model, middleware: [llmendMiddleware()] });
// @ts-expect-error: there is no such option
llmendMiddleware({ retries: 3 });

export const qty: number = repairSync(z.number(), "");
