export const endsInHalf = (text: string) => (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;

/**
 * `text + piece`, for a text that grows by many small pieces. Engines keep a sum as a chain of its pieces, at 32 bytes
 * a link. `join` makes one plain string, so it is used each time that the text has grown by about an eighth.
 */
export function extended(text: string, piece: string): string {
  const step = Math.max(10, 28 - Math.clz32(text.length));
  return text.length >> step === (text.length + piece.length) >> step ? text + piece : [text, piece].join("");
}
