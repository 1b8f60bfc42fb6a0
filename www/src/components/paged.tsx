import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Icon } from "./icon.js";
import { figure } from "./panels.js";

const PAGE_SIZE = 20;
const TURNS = [
  { name: "Previous", icon: "left", step: -1 },
  { name: "Next", icon: "right", step: 1 },
] as const;

interface Props<Item> {
  /** What the items are, in the plural. */
  noun: string;
  items: readonly Item[];
  /** If this is one of the items, the list turns to its page. */
  current?: unknown;
  children(item: Item, index: number): ComponentChildren;
}

/** A list of any length, a page at a time. */
export function Paged<Item>({ noun, items, current, children }: Props<Item>) {
  const [chosen, setPage] = useState(0);
  useLayoutEffect(() => setPage(0), [items]);
  useLayoutEffect(() => {
    const index = items.indexOf(current as Item);
    if (index >= 0) setPage(Math.floor(index / PAGE_SIZE));
  }, [items, current]);

  const pages = Array.from({ length: Math.ceil(items.length / PAGE_SIZE) }, (_, page) =>
    [page * PAGE_SIZE + 1, Math.min((page + 1) * PAGE_SIZE, items.length)].map(figure).join("–"),
  );
  const page = chosen < pages.length ? chosen : 0;
  const first = page * PAGE_SIZE;
  return (
    <>
      {pages.length > 1 && (
        <div class="pager">
          <select
            aria-label={`Page of ${noun}`}
            value={page}
            onChange={({ currentTarget }) => setPage(Number(currentTarget.value))}
          >
            {pages.map((range, index) => (
              <option key={index} value={index}>
                {range}
              </option>
            ))}
          </select>
          <span class="quiet">of {figure(items.length)}</span>
          {TURNS.map(({ name, icon, step }) => (
            <button
              key={name}
              type="button"
              class="button is-icon is-small"
              aria-label={`${name} ${noun}`}
              aria-disabled={!pages[page + step]}
              onClick={() => pages[page + step] && setPage(page + step)}
            >
              <Icon name={icon} />
            </button>
          ))}
        </div>
      )}
      <ol class="rows" start={first + 1}>
        {items.slice(first, first + PAGE_SIZE).map((item, place) => (
          <li key={first + place}>{children(item, first + place)}</li>
        ))}
      </ol>
    </>
  );
}
