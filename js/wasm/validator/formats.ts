import { format } from "#cfworker";

/** Makes the library's formats mean what they do in the full entry. */
export function alignFormats(): void {
  const { uri: withPath, "date-time": dateTime, ipv4, regex } = format;
  // The path may be empty.
  const uri = (text: string) => withPath(shortened(text).replace(/^[^:]*:(?=[?#]|$)/, "$&/"));
  // What stands before a first colon has to be a scheme.
  const reference = (text: string) => uri(/^[^/?#]*:/.test(text) ? text : `a:${text}`);
  Object.assign(format, {
    uri,
    url: uri,
    "uri-reference": reference,
    iri: (text: string) => uri(asUri(text)),
    "iri-reference": (text: string) => reference(asUri(text)),
    "date-time": (text: string) => !/\s/.test(text) && dateTime(text),
    ipv4: (text: string) => !/\b0\d/.test(text) && ipv4(text),
    // Any sign may have a backslash.
    regex: (text: string) => regex(text.replace(/\\./gs, (pair) => (/[a-z\d]/i.test(pair) ? pair : "\\."))),
  });
}

/** An IRI may have other letters wherever a URI may have an escape. */
const asUri = (iri: string) => iri.replace(/[\xa0-\uffff]+/g, "%20");

/** The library's pattern takes stack for each character, and a `data:` URI may have millions that are all alike to it. */
const shortened = (uri: string) => uri.replace(/(,[a-z\d+/]{64})[a-z\d+/]+/gi, "$1");
