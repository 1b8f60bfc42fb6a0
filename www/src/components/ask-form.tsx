import type { Question } from "../engine/protocol.js";

const BACKENDS = { ollama: "Ollama", llamaserver: "llama-server", vllm: "vLLM", openai: "OpenAI-compatible" };

export const FIRST_QUESTION: Question = {
  backend: "ollama",
  baseUrl: "http://127.0.0.1:11434",
  model: "",
  apiKey: "",
  prompt: "Make up an order from a tea shop, as JSON with orderId, customer, status, items (name, quantity) and gift.",
};

export function AskForm({ question, onAsk }: { question: Question; onAsk(question: Question): void }) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    onAsk(Object.fromEntries(new FormData(event.currentTarget as HTMLFormElement)) as unknown as Question);
  };
  return (
    <form class="dialog-body form" onSubmit={submit}>
      <p class="quiet">
        The reply replaces the model output. The server has to allow this page's origin. None of this goes into a share
        link.
      </p>
      <label>
        Backend
        <select name="backend">
          {Object.entries(BACKENDS).map(([value, name]) => (
            <option key={value} value={value} selected={value === question.backend}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <label>
        Address
        <input name="baseUrl" type="url" required defaultValue={question.baseUrl} />
      </label>
      <label>
        Model
        <input name="model" defaultValue={question.model} placeholder="qwen3:4b" />
      </label>
      <label>
        Key, if it needs one
        <input name="apiKey" type="password" autocomplete="off" defaultValue={question.apiKey} />
      </label>
      <label class="is-wide">
        Prompt
        <textarea name="prompt" rows={4} required defaultValue={question.prompt} />
      </label>
      <button type="submit" class="button is-primary">
        Ask
      </button>
    </form>
  );
}
