// A share link: a version such as `#v1.`, and then the workspace as JSON, deflated, in base64url. A fragment never
// reaches a server.
import {
  FINISH_REASONS,
  LENIENT,
  RISKS,
  STRATEGIES,
  TIME_ZONES,
  TRUNCATIONS,
  VIEWS,
  type Workspace,
} from "./workspace.js";

const NEWEST_VERSION = 3;
/** Chromium's limit on an address is 2 MiB. */
const MAX_LINK_LENGTH = 2_000_000;
const MAX_OPENED_BYTES = 40 * 1024 * 1024;

/** Its message is for the user. */
class LinkError extends Error {}

/** The oldest version that has every setting in use. An older playground would ignore a setting that it does not know. */
function versionOf({ repair, tools }: Workspace): number {
  const needsVersion3 =
    repair.truncation === "refuse" ||
    tools.isChat ||
    tools.reasoning ||
    [repair, tools].some(({ timeZone, finishReason }) => timeZone || finishReason === "content_filter");
  if (needsVersion3) return 3;
  return repair.lenient?.length ? 2 : 1;
}

export async function fragmentOf(workspace: Workspace): Promise<string> {
  const deflated = new Blob([JSON.stringify(workspace)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  if (base64.length > MAX_LINK_LENGTH) throw new LinkError("This is too much text for a link.");
  return `#v${versionOf(workspace)}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export async function workspaceIn(fragment: string): Promise<Workspace> {
  const [, version, payload = ""] = fragment.match(/^#v(\d{1,9})\.(.*)$/) ?? [];
  if (version && (Number(version) < 1 || Number(version) > NEWEST_VERSION)) {
    throw new LinkError(`This link has version ${version}, and this playground reads versions 1 to ${NEWEST_VERSION}.`);
  }
  const workspace = await inflated(payload).catch((error) => {
    if (error instanceof LinkError) throw error;
  });
  if (isWorkspace(workspace)) return workspace;
  throw new LinkError("This share link is damaged. It may have been cut short.");
}

async function inflated(payload: string): Promise<unknown> {
  const bytes = Uint8Array.from(atob(payload.replaceAll("-", "+").replaceAll("_", "/")), (unit) => unit.charCodeAt(0));
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: BlobPart[] = [];
  for (let size = 0, { value } = await reader.read(); value; { value } = await reader.read()) {
    size += value.length;
    if (size > MAX_OPENED_BYTES) throw new LinkError("This link holds more than the limit of 40 MiB.");
    chunks.push(value);
  }
  return JSON.parse(await new Blob(chunks).text());
}

export function isWorkspace(value: unknown): value is Workspace {
  const { view, repair, tools } = (value ?? {}) as Partial<Workspace>;
  if (!view || !repair || !tools || !Array.isArray(repair.strategies) || !Array.isArray(tools.requiredSteps))
    return false;
  const texts = [view, repair.text, repair.schema, tools.text, tools.tools, tools.terminalTool, ...tools.requiredSteps];
  const names = repair.strategies.map((strategy) => typeof strategy?.isOn === "boolean" && strategy.name);
  const { lenient = [] } = repair;
  return (
    Array.isArray(lenient) &&
    lenient.every((kind) => Object.keys(LENIENT).includes(kind)) &&
    texts.every((text) => typeof text === "string") &&
    Object.hasOwn(VIEWS, view) &&
    RISKS.includes(repair.maxRisk) &&
    FINISH_REASONS.includes(repair.finishReason ?? "") &&
    FINISH_REASONS.includes(tools.finishReason) &&
    TRUNCATIONS.includes(repair.truncation ?? "recover") &&
    [repair, tools].every(({ timeZone = "" }) => TIME_ZONES.includes(timeZone)) &&
    typeof (tools.isChat ?? false) === "boolean" &&
    typeof (tools.reasoning ?? "") === "string" &&
    names.length === Object.keys(STRATEGIES).length &&
    Object.keys(STRATEGIES).every((name) => names.some((given) => given === name))
  );
}
