// A block of a V2 index, kept as the rows of numbers that the reader makes of it. Objects for
// 100,000 entries would cost more, in collecting garbage, than all the rest of a listing.
import { limits } from "../base/limits.js";
import { wasm } from "./instance.js";
import { expandBlock } from "./table-block.js";

// Places in a row; wasm/entries.ts writes the same layout.
const DTYPE = 0;
const SHARD = 1;
const OFFSET = 2;
const SIZE = 3;
const CHECKSUM = 4;
const FIRST_DIMENSION = 5;
const RANK = 6;
const SLICED = 7;
const ELEMENTS = 8;
const ROW_DOUBLES = 9;

/** An engine stores what it knows to be a small integer in place, and boxes any other number. */
const unboxed = (value = 0) => ((value | 0) === value ? value | 0 : value);

/** Each method takes the number of a record. */
export class IndexBlock {
  /** Decodes the entries from record `first` on. Undefined if the block is malformed. */
  static decode(block: Uint8Array, first: number): IndexBlock | undefined {
    if (block.length > limits.indexBlockBytes) return undefined;
    const expanded = expandBlock(block, ROW_DOUBLES * 8, block.length * 4 + 8);
    if (!expanded) return undefined;
    const { start, spans, rows, rest, keys, count, names, valueAt } = expanded;
    const dimensions = wasm().decodeEntries(start, spans, first, count, rows, rest);
    if (dimensions < 0) return undefined;
    const { buffer } = wasm().memory;
    const decoded = new IndexBlock(
      names(),
      wasm().firstUnordered(keys, spans, count),
      new Float64Array(buffer, rows, count * ROW_DOUBLES).slice(),
      new Float64Array(buffer, rest, dimensions).slice(),
    );
    for (let record = first; record < count; record++) {
      if (decoded.#at(record, SLICED)) decoded.#sliced.set(record, valueAt(record));
    }
    return decoded;
  }

  readonly keys: readonly string[];
  /** The first record whose key does not sort after the one before it, or -1. */
  readonly unordered: number;
  readonly #rows: Float64Array;
  readonly #dimensions: Float64Array;
  readonly #sliced = new Map<number, Uint8Array>();

  private constructor(keys: string[], unordered: number, rows: Float64Array, sizes: Float64Array) {
    this.keys = keys;
    this.unordered = unordered;
    this.#rows = rows;
    this.#dimensions = sizes;
  }

  #at(record: number, place: number): number {
    return unboxed(this.#rows[record * ROW_DOUBLES + place]);
  }

  key(record: number): string {
    return this.keys[record] as string;
  }

  dtype(record: number): number {
    return this.#at(record, DTYPE);
  }

  shape(record: number): number[] {
    const first = this.#at(record, FIRST_DIMENSION);
    const rank = this.rank(record);
    const sizes = this.#dimensions;
    // A literal has no spare room and no holes, so it is the fastest to keep and to write as JSON.
    if (rank === 0) return [];
    if (rank === 1) return [unboxed(sizes[first])];
    if (rank === 2) return [unboxed(sizes[first]), unboxed(sizes[first + 1])];
    const shape: number[] = [];
    for (let axis = 0; axis < rank; axis++) shape.push(unboxed(sizes[first + axis]));
    return shape.slice();
  }

  rank(record: number): number {
    return this.#at(record, RANK);
  }

  /** The product of its sizes. NaN if one of them is impossible. */
  elements(record: number): number {
    return this.#at(record, ELEMENTS);
  }

  shard(record: number): number {
    return this.#at(record, SHARD);
  }

  offset(record: number): number {
    return this.#at(record, OFFSET);
  }

  size(record: number): number {
    return this.#at(record, SIZE);
  }

  checksum(record: number): number {
    return this.#at(record, CHECKSUM);
  }

  /** The undecoded entry, if it lists slices. */
  sliced(record: number): Uint8Array | undefined {
    return this.#at(record, SLICED) ? this.#sliced.get(record) : undefined;
  }
}
