// The types that pass between JavaScript and Rust. `scripts/build-types.js` writes `generated` from `bindings/js`.
import type * as Types from "./generated/index.js";

export type * from "./generated/core.js";
export type * from "./generated/index.js";

/** The functions that Rust exports. The binary of `llmend/lite` lacks those that only other entry points call. */
export type Core = typeof import("./generated/core.js");

/** `T` with every field optional, including those inside `Key`, since Rust fills in defaults. */
type Defaulted<T, Key extends keyof T> = Partial<Omit<T, Key>> & { [K in Key]?: Partial<T[K]> };

export type RepairQuestion = Defaulted<Types.RepairRequest, "options">;
export type RescueQuestion = Defaulted<Types.RescueRequest, "options" | "verdicts">;
export type GivenRules = Defaulted<Types.Rules, "limits">;
export type CoreOptions = Partial<Types.Options>;
/** Rust leaves out each member that has its default. */
export type RepairOutcome = Partial<Types.RepairOutcome>;
export type FoundCall = Extract<Types.AttemptOutcome, { dialect: string }>;
export type Send = Extract<Types.Effect, { type: "send" }>;
