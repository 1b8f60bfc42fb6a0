import base64 from "#binary";
import { createGlue } from "#glue";
import { StructuredRepairError } from "../errors.js";
import type { Core } from "./protocol.js";

/** WebAssembly memory never shrinks, so an instance that has grown past this is left to the garbage collector. */
const MEMORY_MARK = 64 * 1024 * 1024;

let module: WebAssembly.Module | undefined;
let instance: { core: Core; memory: WebAssembly.Memory } | undefined;

function compile(): WebAssembly.Module {
  const binary = atob(base64);
  // A plain loop is twenty times as fast as Uint8Array.from with a callback.
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index += 1) bytes[index] = binary.charCodeAt(index);
  return new WebAssembly.Module(bytes);
}

function instantiate(): NonNullable<typeof instance> {
  module ??= compile();
  const core = createGlue();
  return { core, memory: core.initSync({ module }).memory };
}

/** Calls into Rust, which starts on first use. After a trap, the next call gets a fresh instance. */
export function withCore<T>(call: (core: Core) => T): T {
  instance ??= instantiate();
  const { core, memory } = instance;
  try {
    return call(core);
  } catch (error) {
    if (error instanceof TypeError) throw error;
    instance = undefined;
    throw new StructuredRepairError(`llmend stopped on an internal fault: ${error}`, "INTERNAL", { cause: error });
  } finally {
    if (memory.buffer.byteLength > MEMORY_MARK) instance = undefined;
  }
}
