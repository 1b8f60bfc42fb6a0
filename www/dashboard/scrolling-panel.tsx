import type { ComponentChildren } from "preact";

export const ScrollingPanel = ({ label, children }: { label: string; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll a panel only while it has the focus
  <section class="panel scrolls" aria-label={label} tabIndex={0}>
    {children}
  </section>
);
