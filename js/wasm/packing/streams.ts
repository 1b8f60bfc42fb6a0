// In a binary, opcodes, indices and constants alternate. Sorted into a stream each, they compress a tenth better.

const OPCODES = 0;
const LOCALS = 1;
const CONSTANTS = 2;
const CONSTANT_TAILS = 3;
const OFFSETS = 4;
const DEPTHS = 5;
const SIZES = 6;
const STORED_LOCALS = 7;
const OTHER = 8;
export const STREAM_COUNT = 9;

const CODE_SECTION = 10;

/**
 * Goes through a binary of `length` bytes, and tells `move` which stream each belongs to. `move` returns the byte, so
 * one walk both splits and joins. An instruction that it misreads, such as SIMD's, costs a few bytes and loses none.
 */
export function walk(length: number, move: (stream: number) => number): void {
  let at = 0;
  let limit = length;

  function byte(stream: number): number {
    if (at >= limit) return 0;
    at += 1;
    return move(stream);
  }

  function integer(stream: number, tail = stream): number {
    let last = byte(stream);
    let value = last & 127;
    for (let shift = 7; last > 127; shift += 7) {
      last = byte(tail);
      value |= (last & 127) << shift;
    }
    return value;
  }

  function repeat(count: number, read: (stream: number) => void, stream: number): void {
    for (let left = count; left > 0 && at < limit; left -= 1) read(stream);
  }

  function memoryAccess(): void {
    // The alignment follows from the opcode.
    byte(OPCODES);
    integer(OFFSETS);
  }

  function instruction(): void {
    const opcode = byte(OPCODES);
    if (opcode === 0x20) integer(LOCALS);
    else if (opcode >= 0x21 && opcode <= 0x24) integer(STORED_LOCALS);
    else if (opcode === 0x41 || opcode === 0x42) integer(CONSTANTS, CONSTANT_TAILS);
    else if (opcode >= 0x28 && opcode <= 0x3e) memoryAccess();
    else if (opcode === 0x0c || opcode === 0x0d) integer(DEPTHS);
    else if (opcode === 0x0e) repeat(integer(DEPTHS) + 1, integer, DEPTHS);
    else if (opcode === 0x10 || opcode === 0xfc || opcode === 0xfd) integer(OPCODES);
    else if (opcode === 0x44) repeat(8, byte, CONSTANT_TAILS);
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
