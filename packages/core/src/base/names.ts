// Keys are bytes. They are held as strings in which a byte that is not UTF-8 becomes the lone
// surrogate U+DC00 + byte, as in Python's "surrogateescape", so that no two keys ever collide.

const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

function tryUtf8(bytes: Uint8Array): string | undefined {
  try {
    return strictUtf8.decode(bytes);
  } catch {
    return undefined;
  }
}

export function decodeName(bytes: Uint8Array): string {
  const whole = tryUtf8(bytes);
  if (whole !== undefined) return whole;
  let name = "";
  for (let at = 0; at < bytes.length; ) {
    const lead = bytes[at] as number;
    const width = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    const wide = lead >= 0xc2 ? tryUtf8(bytes.subarray(at, at + width)) : undefined;
    name += wide ?? String.fromCharCode(lead < 0x80 ? lead : 0xdc00 + lead);
    at += wide ? width : 1;
  }
  return name;
}

export function isUtf8Name(name: string): boolean {
  return !ESCAPED_BYTE.test(name);
}

export function encodeName(name: string): Uint8Array {
  if (isUtf8Name(name)) return encoder.encode(name);
  return Uint8Array.from(
    name
      .split(ESCAPED_BYTE)
      .flatMap((part, index) =>
        index % 2 ? part.charCodeAt(0) & 0xff : [...encoder.encode(part)],
      ),
  );
}

export function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const shared = Math.min(a.length, b.length);
  for (let at = 0; at < shared; at++) {
    if (a[at] !== b[at]) return (a[at] as number) - (b[at] as number);
  }
  return a.length - b.length;
}

const SURROGATE = /[\ud800-\udfff]/;

/** TensorFlow's order, which is bytewise. JavaScript's own agrees with it but for surrogates. */
export function compareKeys(a: string, b: string): number {
  if (SURROGATE.test(a) || SURROGATE.test(b)) return compareBytes(encodeName(a), encodeName(b));
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Whether each key is before the next. Checking that takes a third of the time of sorting them again. */
export const isAscending = (keys: readonly string[]) =>
  keys.every((key, at) => !SURROGATE.test(key) && (at === 0 || (keys[at - 1] as string) < key));

export const isDigit = (code: number) => code >= 48 && code <= 57;

function digitsEnd(text: string, start: number): number {
  let end = start;
  while (isDigit(text.charCodeAt(end))) end++;
  return end;
}

/** People's order: `dense` before `dense_2` before `dense_10`, and a scope's keys together. */
export function compareNaturally(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  let at = 0;
  while (at < shared && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  const inNumber = isDigit(a.charCodeAt(at - 1));
  if (inNumber || (isDigit(a.charCodeAt(at)) && isDigit(b.charCodeAt(at)))) {
    const longer = digitsEnd(a, at) - digitsEnd(b, at);
    if (longer !== 0) return longer;
  }
  if (at === shared) return a.length - b.length;
  const rank = (text: string) => (text[at] === "/" ? -1 : text.charCodeAt(at));
  return rank(a) - rank(b);
}
