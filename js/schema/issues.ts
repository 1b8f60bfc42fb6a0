// Converts every schema library's issues to one form, an `Objection`, from which Rust words a field error.
import type { BrokenRule, Objection } from "../wasm/protocol.js";
import { formatNamed } from "./formats.js";
import { formatPath, keyOf, type PathSegment } from "./verdict.js";

/** A Standard Schema issue, with the members by which each library says which rule was broken. */
export interface Issue {
  readonly message: string;
  readonly path?: readonly PathSegment[];
  /** Zod and ArkType. */
  readonly code?: string;
  /** Zod. */
  readonly keys?: readonly string[];
  readonly format?: string;
  readonly validation?: unknown;
  readonly received?: unknown;
  readonly note?: string;
  readonly pattern?: string;
  readonly errors?: readonly (readonly Issue[])[];
  /** Zod and Valibot. */
  readonly issues?: readonly Issue[];
  /** Valibot. */
  readonly kind?: string;
  readonly type?: string;
  /** ArkType. */
  readonly meta?: ArkMeta;
}

interface ArkMeta {
  readonly keyword?: string;
  readonly format?: string;
  readonly jsonSchema?: { readonly format?: string };
  readonly description?: string;
  readonly expected?: unknown;
  readonly message?: unknown;
}

const FORBIDDEN_KEY = "is not an allowed key";

export function objectionsOf(issues: readonly Issue[]): Objection[] {
  // `Array.from`, because `flatMap` on a library's own subclass of Array would return that subclass.
  return Array.from(issues).flatMap(toObjections);
}

function toObjections(issue: Issue): Objection[] {
  const { message, path = [], code, keys, issues } = issue;
  const isStock = hasStockMessage(issue);
  if (code === "unrecognized_keys" && keys) {
    return keys.map((key) => objection([...path, key], isStock ? FORBIDDEN_KEY : message));
  }
  // A record's key is wrong, and its value may be right.
  if (code === "invalid_key" && issues && isStock) {
    return issues.map((inner) => objection(path, `${FORBIDDEN_KEY}: ${inner.message}`));
  }
  // The value is a URL, but not with the protocol or the hostname that Zod was told to ask for.
  if (issue.note && issue.pattern && isStock) {
    return [objection(path, `${issue.note}: must match /${issue.pattern}/`, "other", true)];
  }
  const last = path.at(-1);
  if (issue.kind === "validation" && typeof last === "object" && last.origin === "key") {
    return [objection(path, `${FORBIDDEN_KEY}: ${message}`)];
  }
  const withoutValue = isStock ? message.replace(/(,|:| but) received (?!undefined$).*/is, "") : message;
  return [objection(path, withoutValue, ruleOf(issue), isStock)];
}

function objection(path: readonly PathSegment[], message: string, rule: BrokenRule = "other", isStock = false) {
  const steps = Array.from(path, (segment) => String(keyOf(segment)));
  return { steps, path: formatPath(path), message: String(message), rule, isStock };
}

const SHAPE_RULES = new RegExp(
  "^(invalid_(type|value|literal|enum_value|union_discriminator|date)|too_(small|big)|regex|template_literal" + // Zod
    "|(min|max|gt|lt)_(value|length)|length|non_empty|(safe_)?integer" + // Valibot
    "|domain|proto|unit|discriminant|required|undeclared|pattern|(min|max|exact)(Length)?)$", // ArkType
);

function ruleOf({ code, format, validation, kind, type, meta, message, errors, issues }: Issue): BrokenRule {
  const name = String(
    (code === "invalid_format" ? format : undefined) ??
      validation ??
      meta?.format ??
      meta?.jsonSchema?.format ??
      code ??
      type,
  );
  if (formatNamed(name) && kind !== "schema") return "format";
  if (/^(invalid_)?union$/.test(name)) {
    const isOwnFormat = (inner: Issue) => !inner.path?.length && ruleOf(inner) === "format";
    return (errors?.flat() ?? issues)?.some(isOwnFormat) ? "format" : "union";
  }
  // An ArkType keyword's own message, such as "a semantic version", is more useful than the pattern behind it.
  if (name === "pattern" && meta?.keyword) return "other";
  // To ArkType, an integer is a multiple of 1.
  if (name === "divisor") return message.endsWith("an integer") ? "shape" : "multipleOf";
  if (name.endsWith("multiple_of")) return "multipleOf";
  return SHAPE_RULES.test(name) || (kind === "schema" && type !== "custom") ? "shape" : "other";
}

/** Matches Zod's and Valibot's built-in messages, which they do not mark. Any other is the user's, and is kept. */
const STOCK_MESSAGE = new RegExp(
  `^(${[
    "Invalid (input|email address|URL|UUID(v\\d)?|ISO (date|time|datetime|duration)|IPv\\d address)",
    "Invalid (input: expected \\S+(, received \\w+)?|option: expected one of .+|key in record)",
    'Invalid (input: expected "|literal value, expected |(enum|discriminator) value\\. Expected ).+',
    'Invalid (string|input|number): must (match pattern /|be a multiple of |(start with|end with|include) ").+',
    "Too (small|big): expected \\w+ to (be|have) .+",
    "Expected .+, received \\w+|Unrecognized key(s?|\\(s\\) in object): .+",
    "(String|Array) must contain [a-z ]+ \\d+ \\w+\\(s\\)",
    "(Number|BigInt) must be ((greater|less) than( or equal to)?|a multiple of) \\S+",
    "Invalid [\\w -]+: (Expected .+ but r|R)eceived .+",
  ].join("|")})$`,
  "s",
);

function hasStockMessage({ message, meta, code, validation, received }: Issue): boolean {
  // Users also write Zod 3's short messages, as in `min(1, "Required")`, so each is built-in only for its own rule.
  if (typeof validation === "string") return message === (validation === "regex" ? "Invalid" : `Invalid ${validation}`);
  if (message === "Required") return received === "undefined" && code === "invalid_type";
  if (message === "Invalid date") return code === "invalid_date";
  if (!meta) return code !== "custom" ? STOCK_MESSAGE.test(message) : message === "Invalid input";
  // ArkType builds its message from these fields. A description is the user's, except on keywords like `string.email`.
  const isOwn = meta.keyword !== undefined || (code !== "predicate" && meta.description === undefined);
  return isOwn && meta.message === undefined && meta.expected === undefined && message.includes("must be ");
}
