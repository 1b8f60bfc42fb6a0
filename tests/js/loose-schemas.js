const draft = (name) => ({ $schema: `http://json-schema.org/draft-${name}/schema#` });

/** Schemas that a draft's own rules refuse or pass over, each with a valid value and an invalid one. */
export const LOOSELY_WRITTEN = [
  [{ ...draft("04"), enum: ["a", "a"] }, "a", "b"],
  [{ ...draft("04"), required: [], properties: { a: false } }, {}, { a: 1 }],
  [{ required: ["a", "a"], dependencies: { a: ["b", "b"] } }, { a: 1, b: 1 }, { a: 1 }],
  [{ type: ["string", "string"], format: "date" }, "2024-01-31", 1],
  [{ title: 1, examples: "x", readOnly: "yes", $id: "#name", maxLength: null, multipleOf: 2 }, 2, 1],
  [{ properties: [], allOf: [], items: [], multipleOf: 2 }, 2, 1],
  [{ $schema: "http://example.com/own-draft#", minimum: 1 }, 1, 0],
  [{ minimum: 1, exclusiveMinimum: true }, 2, 1],
  [{ ...draft("04"), exclusiveMinimum: 1 }, 2, 1],
  [{ ...draft("03"), properties: { a: { required: true } } }, { a: 1 }, {}],
  [{ ...draft("04"), properties: { a: { ...draft("07"), const: 1 } } }, { a: 1 }, { a: 2 }],
  [{ ...draft("04"), format: "iri" }, "https://example.com/å", "å"],
  [{ ...draft("07"), contentEncoding: "base64" }, "YQ==", "YQ"],
  [{ ...draft("07"), contentMediaType: "application/json" }, "[1]", "[1"],
  [{ $schema: "https://json-schema.org/draft/2020-12/schema", items: [{}], additionalItems: false }, [1], [1, 2]],
  [{ $defs: { unused: { type: "strnig", $ref: "nowhere" } }, multipleOf: 2 }, 2, 1],
  [{ items: { $id: "part", not: { $ref: "#/$defs/one" } }, $defs: { one: { const: 1 } } }, [2], [1]],
  [{ $id: "http://example.com/a/b", not: { $ref: "../c" }, $defs: { c: { $id: "/c", const: 1 } } }, 2, 1],
  [{ ...draft("04"), not: { $ref: "#one" }, definitions: { a: { id: "#one", enum: [1] } } }, 2, 1],
  [{ pattern: String.raw`^[\w-.]+\:\_{.+}]$` }, "a-b:_{c}]", "a b:_{c}]"],
  [{ pattern: String.raw`\A(?P<digits>\d+)\Z` }, "12", "12a"],
  [{ patternProperties: { "^a:": { minimum: 1 }, "^a\\:": { maximum: 2 } } }, { "a:": 1 }, { "a:": 0 }],
];
