"use client";

import { repairStream } from "llmend/lite";
import { useEffect, useState } from "react";
import { Recipe } from "../lib/recipe.js";

export default function Page() {
  const [order, setOrder] = useState();
  return (
    <main>
      <form action={(form) => setOrder({ dish: form.get("dish") })}>
        <label>
          Dish <input name="dish" defaultValue="pancakes" required />
        </label>{" "}
        <button type="submit">Get a recipe</button>
      </form>
      {order && <LiveRecipe order={order} />}
    </main>
  );
}

function LiveRecipe({ order }) {
  const [recipe, setRecipe] = useState();
  const [status, setStatus] = useState();

  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    async function follow() {
      setRecipe(undefined);
      setStatus("Writing…");
      const response = await fetch("/api/reply", { method: "POST", body: JSON.stringify(order), signal });
      const partials = repairStream(response, { schema: Recipe, truncation: "refuse", signal });
      for await (const partial of partials) setRecipe(partial);
      const { success, errors } = await partials.result;
      setStatus(success ? "Done" : errors[0].message);
    }
    follow().catch((error) => signal.aborted || setStatus(error.message));
    return () => controller.abort();
  }, [order]);

  // Until the result is there, any member may be missing.
  return (
    <article>
      <h1>{recipe?.title}</h1>
      {recipe?.minutes !== undefined && <p>{recipe.minutes} minutes</p>}
      <ol>
        {recipe?.steps?.map((step, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a step's text grows, and its place does not change.
          <li key={place}>{step}</li>
        ))}
      </ol>
      <p role="status">{status}</p>
    </article>
  );
}
