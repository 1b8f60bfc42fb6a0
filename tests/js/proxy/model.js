// A scripted model behind each backend's protocol. A reply is { text, reasoning, calls: [[name, args, id]], finish, cut }.
export const USAGE = { prompt: 11, completion: 7 };

const asText = (args) => (typeof args === "string" ? args : JSON.stringify(args));
const inFours = (text) => text.match(/[\s\S]{1,4}/g) ?? [];
export const data = (chunk) => `data: ${JSON.stringify(chunk)}\n\n`;
export const named = (event) => `event: ${event.type}\n${data(event)}`;

const openai = {
  usage: { prompt_tokens: USAGE.prompt, completion_tokens: USAGE.completion },
  calls: (calls) =>
    calls.map(([name, args, id], index) => ({
      id: id ?? `id${index}`,
      type: "function",
      function: { name, arguments: asText(args) },
    })),
  whole({ text, reasoning, calls, finish }) {
    const tool_calls = calls.length > 0 ? this.calls(calls) : undefined;
    const message = { role: "assistant", content: text, reasoning_content: reasoning || undefined, tool_calls };
    return { model: "its-own-name", choices: [{ index: 0, message, finish_reason: finish }], usage: this.usage };
  },
  stream({ text, reasoning, calls, finish, cut }) {
    const deltas = [
      ...cut(reasoning).map((reasoning_content) => ({ reasoning_content })),
      ...cut(text).map((content) => ({ content })),
      ...this.calls(calls).flatMap(({ function: { name, arguments: args }, ...call }, index) => [
        { tool_calls: [{ index, ...call, function: { name } }] },
        ...cut(args).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
    ];
    const chunks = deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] }));
    chunks.push({ choices: [{ index: 0, delta: {}, finish_reason: finish }] }, { choices: [], usage: this.usage });
    return [...chunks.map(data), "data: [DONE]\n\n"];
  },
};

const anthropic = {
  reason: (finish) => ({ stop: "end_turn", tool_calls: "tool_use", length: "max_tokens" })[finish] ?? finish,
  blocks: ({ text, reasoning, calls }) => [
    ...(reasoning ? [{ type: "thinking", thinking: reasoning, signature: "signed" }] : []),
    ...(text ? [{ type: "text", text }] : []),
    ...calls.map(([name, input, id], index) => ({ type: "tool_use", id: id ?? `toolu_own${index}`, name, input })),
  ],
  whole(reply) {
    const usage = { input_tokens: USAGE.prompt, output_tokens: USAGE.completion };
    return {
      type: "message",
      role: "assistant",
      content: this.blocks(reply),
      stop_reason: this.reason(reply.finish),
      usage,
    };
  },
  stream(reply) {
    const { cut } = reply;
    const parts = {
      text: ({ text }) => [{ text: "" }, cut(text).map((text) => ({ type: "text_delta", text }))],
      thinking: ({ thinking, signature }) => [
        { thinking: "", signature: "" },
        [
          ...cut(thinking).map((thinking) => ({ type: "thinking_delta", thinking })),
          { type: "signature_delta", signature },
        ],
      ],
      tool_use: ({ input }) => [
        { input: {} },
        cut(asText(input)).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      ],
    };
    const blocks = this.blocks(reply).flatMap((block, index) => {
      const [empty, deltas] = parts[block.type](block);
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    });
    return [
      { type: "message_start", message: { usage: { input_tokens: USAGE.prompt, output_tokens: 1 } } },
      ...blocks,
      {
        type: "message_delta",
        delta: { stop_reason: this.reason(reply.finish) },
        usage: { output_tokens: USAGE.completion },
      },
      { type: "message_stop" },
    ].map(named);
  },
};

const ollama = {
  whole({ text, reasoning, calls, finish }) {
    const tool_calls = calls.map(([name, args]) => ({ function: { name, arguments: args } }));
    const message = { role: "assistant", content: text, thinking: reasoning, tool_calls };
    const done_reason = finish === "length" ? finish : "stop";
    return { message, done: true, done_reason, prompt_eval_count: USAGE.prompt, eval_count: USAGE.completion };
  },
  stream(reply) {
    const lines = reply.cut(reply.text).map((content) => ({ message: { role: "assistant", content }, done: false }));
    return [...lines, this.whole({ ...reply, text: "" })].map((line) => `${JSON.stringify(line)}\n`);
  },
};

/** The pieces of the body that answers a request to `path`. */
export function bodyOf(reply, path, isStreamed) {
  const given = typeof reply === "string" ? { text: reply } : reply;
  const full = {
    text: "",
    reasoning: "",
    calls: [],
    finish: given.calls?.length ? "tool_calls" : "stop",
    cut: inFours,
    ...given,
  };
  const wire = path.endsWith("/messages") ? anthropic : path.endsWith("/api/chat") ? ollama : openai;
  return isStreamed ? wire.stream(full) : [JSON.stringify(wire.whole(full))];
}

export const SIDE_ROUTES = {
  "/props": { default_generation_settings: { n_ctx: 2048 }, chat_template_caps: { supports_tools: true } },
  "/v1/models": { data: [{ id: "served", max_model_len: 4096 }] },
};
