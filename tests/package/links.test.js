// Reads each Markdown file of the installed package as a user would, with no repository around it.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import Slugger from "github-slugger";
import { marked } from "marked";
import { emptyProject, installTarball } from "./support.js";

const project = emptyProject();
const { files } = installTarball(project);
const installed = pathToFileURL(join(project, "node_modules/llmend/"));

function tokensOf(url, types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(url, "utf8")), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** The anchors that GitHub and npm give to a page's headings. */
function anchorsOf(url) {
  const slugger = new Slugger();
  const textOf = ({ type, tokens, raw, text }) => tokens?.map(textOf).join("") ?? (type === "text" ? raw : text);
  return tokensOf(url, ["heading"]).map((heading) => slugger.slug(textOf(heading)));
}

function works(href, page) {
  const target = new URL(href, page);
  if (target.protocol !== "file:") return true;
  if (!target.href.startsWith(installed.href) || !existsSync(target)) return false;
  return !target.hash || anchorsOf(target).includes(decodeURIComponent(target.hash.slice(1)));
}

test("the package has its README, changelog and guides", () => {
  for (const page of ["README.md", "CHANGELOG.md", "docs/guides/setup.md"])
    assert.ok(existsSync(new URL(page, installed)), page);
});

test("every relative link and anchor in the installed package works", () => {
  const broken = files
    .filter(({ path }) => path.endsWith(".md"))
    .flatMap(({ path }) => {
      const page = new URL(path, installed);
      const links = tokensOf(page, ["link", "image"]);
      return links.filter(({ href }) => !works(href, page)).map(({ href }) => `${path}: ${href}`);
    });
  assert.deepEqual(broken, []);
});
