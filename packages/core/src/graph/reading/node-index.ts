// Finds serialized nodes by name. A restore reaches a fraction of a graph, so no string or object is
// made for the rest.
import { decodeName, encodeName } from "../../base/names.js";
import { fieldOf } from "../../codecs/protobuf/fields.js";
import { type Stretch, Stretches } from "../../codecs/protobuf/stretches.js";

const NAME = 1;
const OP = 2;
const NAME_TAG = 0x0a;
const OP_TAG = 0x12;
/** It differs between runs, so that no file can be made whose names all collide. */
export const SEED = Math.floor(Math.random() * 2 ** 30);

export function hashBytes(seed: number, bytes: Uint8Array, start: number, end: number): number {
  let hash = seed;
  for (let at = start; at < end; at++) {
    hash = Math.imul(hash ^ (bytes[at] as number), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

/** For a few bytes, this is faster than making a view of them. Gives where they end in `target`. */
export function copyBytes(
  bytes: Uint8Array,
  start: number,
  end: number,
  target: Uint8Array,
  to: number,
): number {
  let filled = to;
  for (let at = start; at < end; at++) target[filled++] = bytes[at] as number;
  return filled;
}

const asciiName = new Uint8Array(1024);

/** For so short a text, a call of the encoder costs many times this loop. */
function fillAscii(name: string): boolean {
  if (name.length > asciiName.length) return false;
  for (let at = 0; at < name.length; at++) {
    const code = name.charCodeAt(at);
    if (code >= 0x80) return false;
    asciiName[at] = code;
  }
  return true;
}

function startsWith(bytes: Uint8Array, start: number, text: string): boolean {
  for (let at = 0; at < text.length; at++) {
    const byte = bytes[start + at] as number;
    if (byte !== text.charCodeAt(at) || byte >= 0x80) return false;
  }
  return true;
}

// A node's row holds where it, its name and its op start. Each is followed by where that ends.
const NODE_AT = 0;
const NAME_AT = 2;
const OP_AT = 4;
const ROW = 6;

export class NodeIndex {
  readonly size: number;
  readonly #bytes: Uint8Array;
  readonly #path: string;
  #rows = new Uint32Array(16 * ROW);
  /** A hash table, at most half full, of each node's position plus one. */
  #slots: Uint32Array | undefined;
  readonly #ops = new Map<number, string>();

  constructor(holder: Stretch, kind: "GraphDef" | "Function") {
    this.#bytes = holder.bytes;
    this.#path = holder.path;
    const field = fieldOf(kind, kind === "GraphDef" ? "node" : "node_def");
    const nodes = new Stretches(holder, kind, field.id);
    let size = 0;
    while (nodes.next()) this.#add(size++ * ROW, nodes.start, nodes.end);
    this.size = size;
  }

  #add(row: number, start: number, end: number): void {
    if (row === this.#rows.length) {
      const larger = new Uint32Array(row * 2);
      larger.set(this.#rows);
      this.#rows = larger;
    }
    const bytes = this.#bytes;
    const rows = this.#rows;
    rows[row + NODE_AT] = start;
    rows[row + NODE_AT + 1] = end;
    // Writers put the name and the op first, and each is nearly always shorter than 128 bytes.
    const nameEnd = start + 2 + (bytes[start + 1] ?? 0);
    const opEnd = nameEnd + 2 + (bytes[nameEnd + 1] ?? 0);
    const isShort = nameEnd - start < 130 && opEnd - nameEnd < 130 && opEnd <= end;
    if (isShort && bytes[start] === NAME_TAG && bytes[nameEnd] === OP_TAG) {
      rows[row + NAME_AT] = start + 2;
      rows[row + NAME_AT + 1] = nameEnd;
      rows[row + OP_AT] = nameEnd + 2;
      rows[row + OP_AT + 1] = opEnd;
      return;
    }
    const node = { bytes, start, end, path: this.#path };
    for (const [field, place] of [
      [NAME, row + NAME_AT],
      [OP, row + OP_AT],
    ] as const) {
      const values = new Stretches(node, "Node", field);
      if (values.next()) rows.set([values.start, values.end], place);
    }
  }

  startOf(node: number): number {
    return this.#rows[node * ROW + NODE_AT] as number;
  }

  endOf(node: number): number {
    return this.#rows[node * ROW + NODE_AT + 1] as number;
  }

  #table(): Uint32Array {
    const slots = new Uint32Array(2 ** (33 - Math.clz32(this.size)));
    const rows = this.#rows;
    for (let node = 0, at = NAME_AT; node < this.size; node++, at += ROW)
      slots[this.#slotOf(slots, this.#bytes, rows[at] as number, rows[at + 1] as number)] =
        node + 1;
    return slots;
  }

  /** The slot that holds the name in this stretch of `bytes`, or else the free one for it. */
  #slotOf(slots: Uint32Array, bytes: Uint8Array, start: number, end: number): number {
    const held = this.#bytes;
    const rows = this.#rows;
    const mask = slots.length - 1;
    for (let slot = hashBytes(SEED, bytes, start, end) & mask; ; slot = (slot + 1) & mask) {
      const node = (slots[slot] as number) - 1;
      if (node < 0) return slot;
      let from = rows[node * ROW + NAME_AT] as number;
      if ((rows[node * ROW + NAME_AT + 1] as number) - from !== end - start) continue;
      let at = start;
      while (at < end && bytes[at] === held[from++]) at++;
      if (at === end) return slot;
    }
  }

  /** The position of the last node with this name, or -1. */
  find(name: string): number {
    const bytes = fillAscii(name) ? asciiName : encodeName(name);
    const length = bytes === asciiName ? name.length : bytes.length;
    return this.findBytes(bytes, 0, length);
  }

  /** The same, for a name that lies in this stretch of `bytes`. */
  findBytes(bytes: Uint8Array, start: number, end: number): number {
    this.#slots ??= this.#table();
    return (this.#slots[this.#slotOf(this.#slots, bytes, start, end)] as number) - 1;
  }

  nameOf(node: number): string {
    const at = node * ROW + NAME_AT;
    return decodeName(this.#bytes.subarray(this.#rows[at], this.#rows[at + 1]));
  }

  /** A graph has few distinct ops, so each is decoded once. */
  opOf(node: number): string {
    const bytes = this.#bytes;
    const start = this.#rows[node * ROW + OP_AT] as number;
    const end = this.#rows[node * ROW + OP_AT + 1] as number;
    const glance = (end - start) * 65536 + (bytes[start] ?? 0) * 256 + (bytes[end - 1] ?? 0);
    const known = this.#ops.get(glance);
    if (known?.length === end - start && startsWith(bytes, start, known)) return known;
    const op = decodeName(bytes.subarray(start, end));
    this.#ops.set(glance, op);
    return op;
  }

  /** The positions of the nodes that have one of these ops, which are ASCII. */
  withOp(ops: readonly string[]): number[] {
    const rows = this.#rows;
    // Most nodes are told apart by the length of their op alone.
    const lengths = ops.reduce((bits, op) => bits | (1 << op.length), 0);
    const found: number[] = [];
    for (let node = 0, at = OP_AT; node < this.size; node++, at += ROW) {
      const length = (rows[at + 1] as number) - (rows[at] as number);
      if (lengths & (1 << length) && ops.includes(this.opOf(node))) found.push(node);
    }
    return found;
  }

  /** Whether any node's name starts with this ASCII text. */
  hasNameStarting(text: string): boolean {
    const rows = this.#rows;
    const first = text.charCodeAt(0);
    for (let at = NAME_AT; at < this.size * ROW; at += ROW) {
      const start = rows[at] as number;
      if (this.#bytes[start] !== first || (rows[at + 1] as number) - start < text.length) continue;
      if (startsWith(this.#bytes, start, text)) return true;
    }
    return false;
  }

  #nameEnds(): Uint32Array {
    const rows = this.#rows;
    const ends = new Uint32Array(this.size + 1);
    for (let node = 0, at = NAME_AT; node < this.size; node++, at += ROW)
      ends[node + 1] = (ends[node] as number) + (rows[at + 1] as number) - (rows[at] as number);
    return ends;
  }

  #joinNames(length: number): Uint8Array {
    const rows = this.#rows;
    const joined = new Uint8Array(length);
    for (let at = NAME_AT, filled = 0; filled < length; at += ROW)
      filled = copyBytes(this.#bytes, rows[at] as number, rows[at + 1] as number, joined, filled);
    return joined;
  }

  /** As `nameOf`, for those who will ask for all. Decoding them in one step is several times faster. */
  everyName(): (node: number) => string {
    const ends = this.#nameEnds();
    const joined = this.#joinNames(ends[this.size] as number);
    const text = decodeName(joined);
    if (text.length !== joined.length) return (node) => this.nameOf(node);
    return (node) => text.slice(ends[node], ends[node + 1]);
  }
}
