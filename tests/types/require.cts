import { repairSync } from "llmend";
import { z } from "zod";

export const qty: number = repairSync(z.object({ qty: z.number() }), "").qty;
// @ts-expect-error: the data is not `any`
export const text: string = repairSync(z.number(), "");
