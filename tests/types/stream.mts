import type Anthropic from "@anthropic-ai/sdk";
import type { streamText } from "ai";
import { createRepairStream, repairStream } from "llmend";
import type { Client } from "llmend/runner";
import type OpenAI from "openai";
import { z } from "zod";

const schema = z.object({ items: z.array(z.object({ name: z.string() })) });
const stream = createRepairStream({ schema });
const name: string | undefined = stream.push("{")?.items?.[0]?.name;
// @ts-expect-error A member may still be to come.
stream.snapshot()?.items.length;
stream.end({ finishReason: null });

const partials = repairStream(new ReadableStream<string>(), { schema });
for await (const { items } of partials) items?.map((item) => item.name ?? name);
const result = await partials.result;
if (result.success) result.data.items.map((item) => item.name.length);
result.finishReason?.length;

declare const [openai, anthropic, client, streamed]: [OpenAI, Anthropic, Client, ReturnType<typeof streamText>];
const request = { model: "m", messages: [], max_tokens: 9 };
const options = { schema, toolCall: "save", signal: AbortSignal.timeout(1) };

const chat = await openai.chat.completions.create({ ...request, stream: true });
for await (const chunk of chat) stream.push(chunk.choices[0]?.delta.content);
for await (const { items } of repairStream(chat, options)) items?.length;
repairStream(openai.chat.completions.stream(request));
repairStream(await openai.responses.create({ model: "m", input: "", stream: true }));
repairStream(openai.responses.stream({ model: "m", input: "" }));
repairStream(await anthropic.messages.create({ ...request, stream: true }));
repairStream(anthropic.messages.stream(request));
repairStream(streamed.textStream);
repairStream(streamed.fullStream);
repairStream(client.sendStream([]));
repairStream(await fetch("/"));
repairStream(new Blob().stream());
// @ts-expect-error It has to be awaited.
repairStream(fetch("/"));
// @ts-expect-error `push` takes text alone, so there is no call to follow.
createRepairStream({ toolCall: true });
