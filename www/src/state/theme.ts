// Light or dark. Until the user chooses, the page follows the system.
import { keep, work } from "./work.js";

export function applyTheme(): void {
  if (work.value.theme) document.documentElement.dataset.theme = work.value.theme;
}

export function switchTheme(): void {
  const { theme } = work.value;
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  keep({ theme: isDark ? "light" : "dark" });
  applyTheme();
}
