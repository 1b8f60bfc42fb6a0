// Serves `/llmend/usage`: how full the context was in each caller's last answered request.
import { drive, resultOf } from "../client/drive.js";
import type { Link } from "./forward.js";
import type { Setup } from "./options.js";
import { type HttpResponse, jsonResponse } from "./response.js";
import type { ProxyEvent } from "./types.js";

/** These headers mark Claude Code's subagents, whose contexts are separate from the main one. */
const SUBAGENT_HEADERS = ["x-claude-code-agent-id", "x-claude-code-parent-agent-id"];
const SESSION_HEADER = "x-claude-code-session-id";

export class LastUsage {
  readonly #window: Setup["window"];
  /** The last usage, keyed by the caller's id. A proxy without keys has one entry. */
  readonly #last = new Map<
    string | undefined,
    { tokens: number; model?: string; time: string; session: string | null }
  >();

  constructor(window: Setup["window"]) {
    this.#window = window;
  }

  record({ finishReason, usage, model }: ProxyEvent, headers: Headers, caller: string | undefined): void {
    if (!finishReason || SUBAGENT_HEADERS.some((name) => headers.get(name))) return;
    const [time, session] = [new Date().toISOString(), headers.get(SESSION_HEADER)];
    if (usage) this.#last.set(caller, { tokens: usage.promptTokens, model, time, session });
    else this.#last.delete(caller);
  }

  async response(link: Link, caller: string | undefined): Promise<HttpResponse> {
    const last = this.#last.get(caller);
    const window = last && (this.#window ?? (await discover(link, last.model)));
    if (!last || !window) return { status: 204, headers: {}, body: null };
    const usage = {
      current_usage_tokens: last.tokens,
      context_window_tokens: window.tokens,
      usage_percent: (100 * last.tokens) / window.tokens,
      model: last.model ?? null,
      context_window_source: window.source,
      observed_at: last.time,
      session: last.session ? { id: last.session, source: "claude_code" } : undefined,
    };
    return jsonResponse(JSON.stringify(usage));
  }
}

async function discover({ config, known, fetch, signal }: Link, model: string | undefined): Promise<Setup["window"]> {
  const job = { config: { ...config, model }, known: {}, isStreamed: false, fetch, signal };
  const tokens = known.window ?? (await resultOf(drive(job))).known.window;
  return tokens ? { tokens, source: "backend_metadata" } : undefined;
}
