import { format } from "#cfworker";

/** Adjusts the library's string formats to match those of the Rust validator in the full entry. */
export function alignFormats(): void {
  const { uri: withPath, "date-time": dateTime, ipv4, regex } = format;
  // Allow an empty path, as in `a:`, by adding a slash before the library checks it.
  const uri = (text: string) => withPath(shortened(text).replace(/^[^:]*:(?=[?#]|$)/, "$&/"));
  // If a colon comes before any `/`, `?` or `#`, the text must be a full URI. Otherwise add a dummy scheme.
  const reference = (text: string) => uri(/^[^/?#]*:/.test(text) ? text : `a:${text}`);
  Object.assign(format, {
    uri,
    url: uri,
    "uri-reference": reference,
    iri: (text: string) => uri(asUri(text)),
    "iri-reference": (text: string) => reference(asUri(text)),
    "date-time": (text: string) => !/\s/.test(text) && dateTime(text),
    ipv4: (text: string) => !/\b0\d/.test(text) && ipv4(text),
    // Allow a backslash before any punctuation, which the library's check would refuse.
    regex: (text: string) => regex(text.replace(/\\./gs, (pair) => (/[a-z\d]/i.test(pair) ? pair : "\\."))),
  });
}

/** An IRI may have other letters wherever a URI may have an escape. */
const asUri = (iri: string) => iri.replace(/[\xa0-\uffff]+/g, "%20");

/**
 * Shortens the base64 in a `data:` URI. The library's regex uses stack for each character, and there may be millions.
 */
const shortened = (uri: string) => uri.replace(/(,[a-z\d+/]{64})[a-z\d+/]+/gi, "$1");
