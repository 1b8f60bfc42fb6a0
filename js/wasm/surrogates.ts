// Strings go to Rust as UTF-8, which cannot encode a lone surrogate (half of a pair). So each one is replaced with a
// placeholder: a character that the text does not use. Both are one code unit long, so offsets stay the same.

const LONE_SURROGATE = /\p{Surrogate}/gu;
const PIECE = 4096;
const UNICODE_ESCAPE = /\\u([\da-f]{4})/gi;

/** Calls `call` with well-formed text, and gives the lone surrogates back to the strings in its result. */
export function keepingSurrogates<T>(text: string, call: (wellFormed: string) => T): T {
  if (text.isWellFormed()) return call(text);

  const unused = unusedCharacters(text);
  const standIns = new Map<string, string>();
  const masked = replaceInPieces(text, LONE_SURROGATE, (half) => {
    const standIn = standIns.get(half) ?? unused.next().value;
    if (standIn === undefined) throw new RangeError("The input has lone surrogates, and nearly every other character");
    standIns.set(half, standIn);
    return standIn;
  });
  const halves = new Map(Array.from(standIns, ([half, standIn]) => [standIn, half]));
  const anyStandIn = new RegExp(`[${[...halves.keys()].join("")}]`, "g");
  const restore = (part: unknown): unknown => {
    if (typeof part === "string") return replaceInPieces(part, anyStandIn, (standIn) => halves.get(standIn) ?? standIn);
    if (typeof part !== "object" || part === null) return part;
    if (Array.isArray(part)) return part.map(restore);
    return Object.fromEntries(Object.entries(part).map((entry) => entry.map(restore)));
  };
  return restore(call(masked)) as T;
}

/** Replaces in small pieces, because `replace` keeps all its matches in memory, at many times the text's size. */
function replaceInPieces(text: string, character: RegExp, replace: (found: string) => string): string {
  const pieces: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + PIECE;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end += 1;
    pieces.push(text.slice(start, end).replace(character, replace));
  }
  return pieces.join("");
}

/** Yields placeholders: private-use characters, then ideographs and syllables. None is special to the parser. */
function* unusedCharacters(text: string): Generator<string, undefined> {
  const used = new Uint8Array(0x10000);
  for (let index = 0; index < text.length; index += 1) used[text.charCodeAt(index)] = 1;
  for (const [, hex = ""] of text.matchAll(UNICODE_ESCAPE)) used[Number.parseInt(hex, 16)] = 1;
  used.fill(1, 0xd800, 0xe000);
  for (let unit = 0xf8ff; unit >= 0x3400; unit -= 1) {
    if (!used[unit]) yield String.fromCharCode(unit);
  }
}

const BACKSLASH_OR_SURROGATE = /\\(?:\\|u(d[89a-f][\da-f]{2}))/g;

/** Calls `replace` for each lone surrogate that `JSON.stringify` has written as an escape. */
export function replaceSurrogateEscapes(json: string, replace: (half: string) => string): string {
  if (!/\\ud[89a-f]/.test(json)) return json;
  return json.replace(BACKSLASH_OR_SURROGATE, (whole, hex?: string) =>
    hex ? replace(String.fromCharCode(Number.parseInt(hex, 16))) : whole,
  );
}

/** Serialises data that accompanies the model's text, such as validator messages. A lone surrogate becomes U+FFFD. */
export function requestJson(request: object): string;
export function requestJson(request: object | undefined): string | undefined;
export function requestJson(request: object | undefined): string | undefined {
  return request && replaceSurrogateEscapes(JSON.stringify(request), () => "\ufffd");
}
