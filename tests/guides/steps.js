// Reads a guide into the steps that its reader takes. Each code block has to be one of these:
//
//   A file      The paragraph before it says: Save this as `name`
//   A command   An `sh` block. It has to succeed, unless the paragraph before it or before its output says
//               "exits with status 1". If the paragraph before it says "leave it running", it is a server.
//   Its output  A `text` block that follows a command in the same section. `…` matches any part of one line.
//   An excerpt  Lines that are also in a file that the guide has saved.
//   Skipped     It comes directly after <!-- not run: the reason -->
import assert from "node:assert/strict";
import { marked } from "marked";

const unindented = (code) => code.replace(/^ +/gm, "");

/** Gives `{ file, content }` for each file, and `{ command, output?, status, isServer }` for each command. */
export function readSteps(markdown) {
  const steps = [];
  let lead = "";
  let awaitingOutput;

  function readBlock({ lang, text }) {
    const previous = awaitingOutput;
    awaitingOutput = undefined;
    if (/^<!-- not run: .+ -->/.test(lead)) return;
    const file = lead.match(/\bsave\b[^.`]*? as `([^`]+)`/i)?.[1];
    const status = Number(lead.match(/exits with status (\d+)/)?.[1] ?? 0);
    if (file) {
      steps.push({ file, content: `${text}\n` });
    } else if (lang === "sh") {
      awaitingOutput = { command: text, status, isServer: /leave it running/i.test(lead) };
      steps.push(awaitingOutput);
    } else if (lang === "text" && previous) {
      previous.output = text;
      previous.status ||= status;
    } else {
      const isExcerpt = steps.some(({ content = "" }) => unindented(content).includes(unindented(text)));
      assert.ok(isExcerpt, `This block is not a file, a command, its output or an excerpt of a file:\n${text}`);
    }
  }

  marked.walkTokens(marked.lexer(markdown), (token) => {
    if (token.type === "code") readBlock(token);
    if (token.type === "heading") awaitingOutput = undefined;
    if (["code", "heading"].includes(token.type)) lead = "";
    if (["paragraph", "html"].includes(token.type)) lead = token.text.replace(/\s+/g, " ");
  });
  return steps;
}
