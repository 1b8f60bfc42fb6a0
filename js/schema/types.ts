/** A JSON Schema. Any object type will do, so that `as const`, interface-typed and TypeBox schemas need no cast. */
export type JsonSchema = object | boolean;

/** A validator that follows https://standardschema.dev, as Zod 3.24+, Valibot and ArkType do. */
interface StandardSchema {
  readonly "~standard": { readonly version: 1; readonly vendor: string; validate(value: unknown): unknown };
}

/** Zod 3.23, which predates Standard Schema. */
interface ZodSchema {
  readonly _output: unknown;
  safeParse(value: unknown): unknown;
}

/** A schema from Zod 3.23+ or 4, any Standard Schema, or a plain JSON Schema. */
export type Schema = StandardSchema | ZodSchema | JsonSchema;

/** The type of the data that a schema yields, or `unknown` where the schema does not say. */
export type Infer<S> = S extends { readonly "~standard": { readonly types?: infer Types } }
  ? NonNullable<Types> extends { readonly output: infer Output }
    ? Output
    : DeclaredOutput<S>
  : DeclaredOutput<S>;

type DeclaredOutput<S> = S extends { readonly _output: infer Output }
  ? Output
  : S extends { readonly static: infer Output }
    ? Output
    : unknown;

/** One way in which a value violates its schema. */
export interface FieldError {
  /** Keys joined by dots, indices bracketed: `address.zip`, `tags[1]`, `[0].id`. The root is `""`. */
  path: string;
  message: string;
}
