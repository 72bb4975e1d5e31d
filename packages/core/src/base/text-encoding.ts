export interface DecodedText {
  text: string;
  /** Anything but "utf-8" is a form that TensorFlow's own text parser rejects. */
  encoding: "utf-8" | "utf-8 with a byte-order mark" | "utf-16";
}

function utf16Order(bytes: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  // With no mark, mostly-ASCII text shows itself by a zero in every other byte.
  const head = bytes.subarray(0, 256);
  if (!head.includes(0)) return undefined;
  const zeros = (parity: number) => head.filter((byte, at) => at % 2 === parity && !byte).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (even === 0 && odd > head.length / 3) return "utf-16le";
  return odd === 0 && even > head.length / 3 ? "utf-16be" : undefined;
}

export function encodingOf(bytes: Uint8Array): DecodedText["encoding"] {
  if (utf16Order(bytes)) return "utf-16";
  const marked = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  return marked ? "utf-8 with a byte-order mark" : "utf-8";
}

/** Text as editors and shells save it. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const text = new TextDecoder(utf16Order(bytes) ?? "utf-8").decode(bytes);
  return { text, encoding: encodingOf(bytes) };
}
