import { z } from "zod";
import { Recipe } from "./recipe.js";

const SAMPLE_REPLY = `Sure! Here it is:
\`\`\`json
{Title: 'Pancakes', minutes: "20", steps: [
  'Whisk two eggs with a cup of milk.',
  'Stir in a cup of flour and a pinch of salt.',
  'Fry thin rounds in butter, a minute on each side.',
]}
\`\`\``;

/** Asks for the recipe that a request names. It returns the model server's `Response`, which is a stream. */
export async function askModel(request) {
  const { MODEL_URL, MODEL = "local", MODEL_API_KEY } = process.env;
  const { dish } = await request.json();
  if (!MODEL_URL) return sampleResponse();
  const messages = [
    { role: "system", content: `Reply with JSON that fits this schema: ${JSON.stringify(z.toJSONSchema(Recipe))}` },
    { role: "user", content: `A short recipe for ${dish}.` },
  ];
  return fetch(`${MODEL_URL}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(MODEL_API_KEY && { authorization: `Bearer ${MODEL_API_KEY}` }) },
    body: JSON.stringify({ model: MODEL, messages, stream: true }),
    signal: request.signal,
  });
}

/** Plain text, at about the pace of a model. */
function sampleResponse() {
  const pieces = SAMPLE_REPLY.match(/.{1,4}/gs);
  const body = new ReadableStream({
    async pull(controller) {
      await new Promise((resolve) => setTimeout(resolve, 30));
      if (pieces.length === 0) controller.close();
      else controller.enqueue(new TextEncoder().encode(pieces.shift()));
    },
  });
  return new Response(body, { headers: { "content-type": "text/plain; charset=utf-8" } });
}
