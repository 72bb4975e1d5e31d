import { limits } from "../base/limits.js";
import { decodeName } from "../base/names.js";
import { heapBytes, scratch, wasm } from "./instance.js";

export interface BlockRecord {
  key: Uint8Array;
  value: Uint8Array;
}

/**
 * Spells out a block's keys in the reader's memory, and reserves `rowBytes` for each record at
 * `rows` and `restBytes` at `rest`. Undefined if the block is malformed.
 */
export function expandBlock(block: Uint8Array, rowBytes = 0, restBytes = 0) {
  const [start, sizes] = scratch(block.length, 16);
  heapBytes(start, block.length).set(block);
  if (!wasm().measureBlock(start, block.length, sizes)) return undefined;
  const [count = 0, keyBytes = 0] = new Float64Array(wasm().memory.buffer, sizes, 2);
  if (keyBytes > limits.blockKeyBytes || count > limits.keys) return undefined;
  // The block keeps its place, since it comes first in both layouts.
  const [, keys, spans, quoted, rows, rest] = scratch(
    block.length,
    keyBytes,
    count * 12,
    keyBytes + count * 3 + 1,
    count * rowBytes,
    restBytes,
  );
  wasm().expandBlock(start, block.length, keys, spans);
  const span = new Uint32Array(wasm().memory.buffer, spans, count * 3);
  const spelled = heapBytes(keys, keyBytes);
  const keyAt = (record: number) => spelled.subarray(span[record * 3 - 3] ?? 0, span[record * 3]);
  const valueAt = (record: number) => block.subarray(span[record * 3 + 1], span[record * 3 + 2]);
  /** Parsing makes strings of their own. Slices of one long string are far slower to compare. */
  function names(): string[] {
    const length = wasm().quoteKeys(keys, spans, count, quoted);
    return length > 0
      ? JSON.parse(decodeName(heapBytes(quoted, length)))
      : Array.from({ length: count }, (_, record) => decodeName(keyAt(record)));
  }
  return { start, keys, spans, rows, rest, count, names, keyAt, valueAt };
}

/** The records of an unpacked block, or undefined if it is malformed. */
export function decodeRecords(block: Uint8Array, most?: number): BlockRecord[] | undefined {
  const expanded = expandBlock(block);
  if (!expanded) return undefined;
  const { count, keyAt, valueAt } = expanded;
  return Array.from({ length: Math.min(count, most ?? count) }, (_, record) => ({
    key: keyAt(record).slice(),
    value: valueAt(record),
  }));
}
