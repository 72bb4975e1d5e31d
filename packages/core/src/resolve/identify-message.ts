// Tells TensorFlow's three binary messages apart by their structure. Writers put fields in any
// order, so the scan steps over whole fields rather than judging by the first bytes.

import { byteText } from "../base/bytes.js";
import { peekFields } from "../codecs/protobuf/decode.js";
import { type OpenFile, readRange } from "../io/file-system.js";

export type MessageKind = "saved-model" | "meta-graph" | "graph-def" | "onnx";

/** A length-delimited field's contents, or a whole file. */
interface Span {
  start: number;
  end: number;
}

interface Field {
  id: number;
  /** Undefined for a number. */
  span: Span | undefined;
}

const WINDOW_BYTES = 8192;
/** Room for a tag and a length or a number. */
const FIELD_HEAD_BYTES = 20;
const MOST_FIELDS = 200;
const MOST_READS = 300;
const LONGEST_NAME = 1024;

class Scanner {
  readonly #file: OpenFile;
  #window: Uint8Array;
  #windowStart = 0;
  #reads = 0;

  constructor(file: OpenFile, head: Uint8Array) {
    this.#file = file;
    this.#window = head;
  }

  async #bytes(start: number, wantedEnd: number): Promise<Uint8Array> {
    const end = Math.min(wantedEnd, this.#file.size);
    if (start < this.#windowStart || end > this.#windowStart + this.#window.length) {
      if (start >= end || this.#reads++ > MOST_READS) return new Uint8Array();
      this.#window = await readRange(
        this.#file,
        start,
        Math.min(WINDOW_BYTES, this.#file.size - start),
      );
      this.#windowStart = start;
    }
    return this.#window.subarray(start - this.#windowStart, end - this.#windowStart);
  }

  /** The first field of this number. A file that is cut short still shows the fields that it began. */
  async find(span: Span | undefined, id: number): Promise<Field | undefined> {
    for (
      let at = span?.start ?? 0, count = 0;
      span && at < span.end && count < MOST_FIELDS;
      count++
    ) {
      const [field] = peekFields(
        await this.#bytes(at, Math.min(at + FIELD_HEAD_BYTES, span.end)),
        1,
      );
      if (!field || at + field.end > span.end) return undefined;
      if (field.id === id)
        return { id, span: field.bytes && { start: at + field.start, end: at + field.end } };
      at += field.end;
    }
    return undefined;
  }

  async inner(span: Span | undefined, id: number): Promise<Span | undefined> {
    return (await this.find(span, id))?.span;
  }

  async hasText(parent: Span | undefined, id: number, pattern: RegExp): Promise<boolean> {
    const span = await this.inner(parent, id);
    if (!span) return false;
    const bytes = await this.#bytes(span.start, Math.min(span.end, span.start + LONGEST_NAME));
    return pattern.test(byteText(bytes));
  }
}

const NAME = /^[ -~]+$/;
const OP_NAME = /^[A-Za-z_][\w>./-]*$/;

async function isGraph(scanner: Scanner, span: Span | undefined): Promise<boolean> {
  const node = await scanner.inner(span, 1);
  return (await scanner.hasText(node, 1, NAME)) && scanner.hasText(node, 2, OP_NAME);
}

async function isMetaGraph(scanner: Scanner, span: Span | undefined): Promise<boolean> {
  if (await isGraph(scanner, await scanner.inner(span, 2))) return true;
  // The graph may be empty, or lost with the end of the file.
  const info = await scanner.inner(span, 1);
  const firstOp = await scanner.inner(await scanner.inner(info, 2), 1);
  return (
    (await scanner.hasText(firstOp, 1, /^[A-Z_][\w>]*$/)) || scanner.hasText(info, 5, /^\d+\.\d+\./)
  );
}

export async function identifyMessage(
  file: OpenFile,
  head: Uint8Array,
): Promise<MessageKind | undefined> {
  const scanner = new Scanner(file, head);
  const whole = { start: 0, end: Number.POSITIVE_INFINITY };
  const first = await scanner.find(whole, 1);
  const versioned = first && !first.span;
  if (!versioned && (await isGraph(scanner, whole))) return "graph-def";
  if (!versioned && (await isMetaGraph(scanner, whole))) return "meta-graph";
  if (await isMetaGraph(scanner, await scanner.inner(whole, 2))) return "saved-model";
  // ONNX too starts with a version number; its graph is field 7, and a node's op is field 4.
  const onnxNode = versioned ? await scanner.inner(await scanner.inner(whole, 7), 1) : undefined;
  return (await scanner.hasText(onnxNode, 4, OP_NAME)) ? "onnx" : undefined;
}
