import load from "#binary";
import { createGlue } from "#glue";
import { StructuredRepairError } from "../errors.js";
import type { Core } from "./protocol.js";

/** WebAssembly memory never shrinks, so an instance that has grown past this is left to the garbage collector. */
const MEMORY_MARK = 64 * 1024 * 1024;

interface Instance {
  core: Core;
  memory: WebAssembly.Memory;
  /**
   * A view of the memory. It becomes empty when the memory grows, and is much quicker to check than `memory.buffer`.
   */
  bytes: Uint8Array;
  hasTrapped?: true;
  retirement?: Promise<void>;
}

let module: WebAssembly.Module | undefined;
let instance: Instance | undefined;

function compile(): WebAssembly.Module {
  const binary = load();
  if (!ArrayBuffer.isView(binary)) return binary;
  try {
    return new WebAssembly.Module(binary);
  } catch (cause) {
    const advice = "A Content Security Policy has to allow 'wasm-unsafe-eval' in script-src";
    throw new StructuredRepairError(`llmend may not compile WebAssembly here. ${advice}. ${cause}`, "WASM_REFUSED", {
      cause,
    });
  }
}

function instantiate(): Instance {
  module ??= compile();
  const core = createGlue();
  const { memory } = core.instantiate(module);
  return { core, memory, bytes: new Uint8Array(memory.buffer) };
}

/** Calls into Rust, which starts on first use. After a trap, the next call gets a fresh instance. */
export function withCore<T>(call: (core: Core) => T): T {
  instance ??= instantiate();
  return within(instance, call, instance.core);
}

/** An object in Rust's memory. It keeps its instance alive, even once new work goes to a fresh one. */
export interface Held<Handle> {
  use<T>(call: (handle: Handle) => T): T;
  free(): void;
}

export function hold<Handle extends { free(): void }>(make: (core: Core) => Handle): Held<Handle> {
  instance ??= instantiate();
  const own = instance;
  const handle = within(own, make, own.core);
  return {
    use: (call) => within(own, call, handle),
    free() {
      // After a trap the handle may still be borrowed, and freeing it would throw.
      if (!own.hasTrapped) handle.free();
    },
  };
}

function within<Argument, T>(own: Instance, call: (argument: Argument) => T, argument: Argument): T {
  try {
    return call(argument);
  } catch (error) {
    if (error instanceof TypeError) throw error;
    own.hasTrapped = true;
    throw new StructuredRepairError(`llmend stopped on an internal fault: ${error}`, "INTERNAL", { cause: error });
  } finally {
    if (own.bytes.length === 0) own.bytes = new Uint8Array(own.memory.buffer);
    if (own.hasTrapped) retire(own);
    // Retire it in a microtask: one repair may make several calls, and a new instance for each would multiply memory.
    else if (own.bytes.length > MEMORY_MARK) retireSoon(own);
  }
}

function retire(own: Instance): void {
  if (own === instance) instance = undefined;
}

function retireSoon(own: Instance): void {
  own.retirement ??= Promise.resolve(own).then(retire);
}
