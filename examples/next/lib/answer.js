import { repairStream } from "llmend";
import { askModel } from "./model.js";
import { Recipe } from "./recipe.js";

/** Answers with a whole recipe, or with why there is none. */
export async function answer(request) {
  const result = await repairStream(await askModel(request), { schema: Recipe, truncation: "refuse" }).result;
  if (!result.success) return Response.json({ error: result.errors[0].message }, { status: 502 });
  return Response.json({ recipe: result.data, runtime: process.env.NEXT_RUNTIME });
}
