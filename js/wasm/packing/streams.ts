// A WebAssembly binary interleaves opcodes, indices and constants. Split into a stream each, they compress 10% better.

const OPCODES = 0;
const READ_LOCALS = 1;
const WRITTEN_LOCALS = 2;
const CONSTANTS = 3;
const READ_OFFSETS = 4;
const WRITTEN_OFFSETS = 5;
const DEPTHS = 6;
const CONDITIONAL_DEPTHS = 7;
const SIZES = 8;
const OTHER = 9;
export const STREAM_COUNT = 10;

const CODE_SECTION = 10;
/** Calls, globals, 64-bit constants and prefixed opcodes. Their operands compress best beside the code around them. */
const KEEPS_OPERAND = new Set([0x10, 0x23, 0x24, 0x42, 0xfc, 0xfd]);

/**
 * Walks a binary of `length` bytes, and tells `move` which stream each byte belongs to. `move` returns the byte, so the
 * same walk both splits and joins. Misreading an instruction, such as a SIMD one, only makes compression worse.
 */
export function walk(length: number, move: (stream: number) => number): void {
  let at = 0;
  let limit = length;

  function byte(stream: number): number {
    if (at >= limit) return 0;
    at += 1;
    return move(stream);
  }

  function integer(stream: number): number {
    let last = byte(stream);
    let value = last & 127;
    for (let shift = 7; last > 127; shift += 7) {
      last = byte(stream);
      value |= (last & 127) << shift;
    }
    return value;
  }

  function repeat(count: number, read: (stream: number) => void, stream: number): void {
    for (let left = count; left > 0 && at < limit; left -= 1) read(stream);
  }

  function memoryAccess(stream: number): void {
    // The alignment follows from the opcode.
    byte(OPCODES);
    integer(stream);
  }

  function instruction(): void {
    const opcode = byte(OPCODES);
    if (opcode === 0x20) integer(READ_LOCALS);
    else if (opcode === 0x21 || opcode === 0x22) integer(WRITTEN_LOCALS);
    else if (opcode === 0x41) integer(CONSTANTS);
    else if (opcode >= 0x28 && opcode <= 0x3e) memoryAccess(opcode < 0x36 ? READ_OFFSETS : WRITTEN_OFFSETS);
    else if (opcode === 0x0c) integer(DEPTHS);
    else if (opcode === 0x0d) integer(CONDITIONAL_DEPTHS);
    else if (opcode === 0x0e) repeat(integer(DEPTHS) + 1, integer, DEPTHS);
    else if (KEEPS_OPERAND.has(opcode)) integer(OPCODES);
    else if (opcode === 0x44) repeat(8, byte, CONSTANTS);
  }

  function body(): void {
    const size = integer(SIZES);
    limit = at + size;
    repeat(2 * integer(OPCODES), integer, OPCODES);
    while (at < limit) instruction();
    limit = length;
  }

  repeat(8, byte, OTHER);
  while (at < length) {
    const section = byte(OTHER);
    const size = integer(OTHER);
    if (section === CODE_SECTION) repeat(integer(OTHER), body, OTHER);
    else repeat(size, byte, OTHER);
  }
}
