import { askModel } from "../../../lib/model.js";

/** The model's stream as it is. The API key and the server's errors stay here. */
export async function POST(request) {
  const { ok, status, body, headers } = await askModel(request);
  if (!ok) return new Response(`The model server answered ${status}.`, { status: 502 });
  // `repairStream` goes by the content type. Without `no-transform`, compression would hold the text back.
  return new Response(body, {
    headers: { "content-type": headers.get("content-type"), "cache-control": "no-cache, no-transform" },
  });
}
