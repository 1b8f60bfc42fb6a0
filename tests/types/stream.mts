import { createRepairStream, repairStream } from "llmend";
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
