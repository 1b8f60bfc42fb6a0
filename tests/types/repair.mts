import { Type } from "@sinclair/typebox";
import { type } from "arktype";
import {
  type Infer,
  type RepairResult,
  repair,
  repairJson,
  repairOutput,
  repairOutputAsync,
  repairSync,
  rescueToolCalls,
  UnrepairableError,
} from "llmend";
import * as v from "valibot";
import { z } from "zod";
import { z as z3 } from "zod3";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };

const Order = z.object({ qty: z.number(), at: z.date(), note: z.string().transform((note) => note.length) });
type Order = { qty: number; at: Date; note: number };

typeOf(await repair(Order, "")).is<Order>(true);
typeOf(repairSync(z3.object({ id: z3.bigint() }), "")).is<{ id: bigint }>(true);
typeOf(repairSync(v.array(v.pipe(v.string(), v.transform(Number))), "")).is<number[]>(true);
typeOf(repairSync(type({ name: "string" }), "").name).is<string>(true);
typeOf(repairSync(Type.Object({ on: Type.Boolean() }), "").on).is<boolean>(true);
typeOf(repairSync({ type: "string" } as const, "")).is<unknown>(true);
typeOf(repairJson("")).is<string>(true);
typeOf(repairOutput({ input: "" })).is<RepairResult<unknown>>(true);
typeOf(await repairOutputAsync({ schema: Order, input: "" })).is<RepairResult<Infer<typeof Order>>>(true);

const result = repairOutput({ schema: Order, input: "", maxRisk: "guess", strategies: ["strip-fences"] });
if (result.success) typeOf(result.data).is<Order>(true);
else typeOf(result.data).is<null>(true);

const caught: unknown = undefined;
if (caught instanceof UnrepairableError) typeOf(caught.fieldErrors[0].path).is<string>(true);

const { calls } = rescueToolCalls("", ["ping", { name: "order", parameters: Order }], { finishReason: null });
typeOf(calls[0].args).is<Record<string, unknown>>(true);

// @ts-expect-error: the data is not `any`
typeOf(repairSync(Order, "")).is<string>(true);
// @ts-expect-error: there is no such strategy
repairOutput({ input: "", strategies: ["guess"] });
// @ts-expect-error: the input is text
repairSync(Order, {});
// @ts-expect-error: a tool has a name
rescueToolCalls("", [{ parameters: Order }]);
