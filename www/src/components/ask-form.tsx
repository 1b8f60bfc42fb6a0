import { useState } from "preact/hooks";
import { BACKENDS } from "../../../js/client/options.js";
import { currentQuestion, setQuestion } from "../state/asking.js";
import { BACKEND_NAMES, type Question } from "../state/question.js";
import type { Part } from "../state/texts.js";

const MAX_TIMEOUT_SECONDS = 3600;

export function AskForm({ part, onAsk }: { part: Part; onAsk(question: Question): void }) {
  const [question, setShown] = useState(currentQuestion);
  const { backend, address, model, key, timeout, prompts } = question;
  const show = (change: Partial<Question>) => setShown({ ...question, ...change });
  const save = (change: Partial<Question> = {}) => {
    show(change);
    setQuestion({ ...question, ...change });
  };
  const chooseBackend = (chosen: Question["backend"]) => {
    const isDefault = address === (BACKENDS[backend].baseUrl ?? "");
    save({ backend: chosen, address: isDefault ? (BACKENDS[chosen].baseUrl ?? "") : address });
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    save();
    onAsk(question);
  };
  return (
    <form class="dialog-body form" onSubmit={submit}>
      <p class="quiet">
        The reply replaces the model output, and your own text is kept in History.
        {part === "tools" && " The model is offered this view's tools, and its calls are shown in <tool_call> tags."}{" "}
        The key is never saved, and nothing in this form goes into a share link.
      </p>
      <label>
        Backend
        <select value={backend} onChange={({ currentTarget }) => chooseBackend(currentTarget.value as typeof backend)}>
          {Object.entries(BACKEND_NAMES).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <label>
        Address
        {/* Saved only when it is complete. Half of `https://KEY@host` would pass for a host. */}
        <input
          type="url"
          required
          autocomplete="off"
          value={address}
          onInput={({ currentTarget }) => show({ address: currentTarget.value })}
          onChange={({ currentTarget }) => save({ address: currentTarget.value })}
        />
      </label>
      <label>
        Model
        <input
          required={BACKENDS[backend].needsModel}
          placeholder={BACKENDS[backend].needsModel ? "qwen3:4b" : "The server's own"}
          value={model}
          onInput={({ currentTarget }) => save({ model: currentTarget.value })}
        />
      </label>
      <label>
        Key, if it needs one
        <input
          type="password"
          autocomplete="off"
          value={key}
          onInput={({ currentTarget }) => save({ key: currentTarget.value })}
        />
      </label>
      <label class="is-wide">
        Prompt
        <textarea
          rows={4}
          required
          value={prompts[part]}
          onInput={({ currentTarget }) => save({ prompts: { ...prompts, [part]: currentTarget.value } })}
        />
      </label>
      <div class="dialog-foot is-wide">
        <label class="inline-field">
          Timeout
          <input
            type="number"
            required
            min={1}
            max={MAX_TIMEOUT_SECONDS}
            value={timeout || ""}
            onInput={({ currentTarget }) => save({ timeout: Number(currentTarget.value) })}
          />
          seconds of silence
        </label>
        <button type="submit" class="button is-primary">
          Ask
        </button>
      </div>
    </form>
  );
}
