// The tensors of a V2 index, as a read-only map that makes their objects only when asked for them.

import { dtypeName } from "../../base/dtypes.js";
import { keyMapOf } from "../../base/key-map.js";
import { compareKeys } from "../../base/names.js";
import type { Extent } from "../../model/slices.js";
import type { Piece, StoredTensor, TensorSummary } from "../../model/store.js";
import type { IndexBlock } from "../../wasm/index-block.js";

/** A listing asks for one or two keys, which is no reason to make them all. */
const FEW_LOOKUPS = 16;

/** The records of a block that are tensors: those from `first` on. */
export interface TensorRun {
  block: IndexBlock;
  first: number;
  /** By record. Partitioned tensors are here from the start, and others once they are asked for. */
  made: (StoredTensor | undefined)[];
}

export function pieceAt(block: IndexBlock, record: number, extents?: Extent[]): Piece {
  return {
    extents,
    shard: block.shard(record),
    offset: block.offset(record),
    size: block.size(record),
    checksum: block.checksum(record),
  };
}

function summaryAt({ block, made }: TensorRun, record: number): TensorSummary {
  return {
    key: block.key(record),
    dtype: dtypeName(block.dtype(record)),
    shape: block.shape(record),
    bytes: made[record]?.bytes ?? block.size(record),
  };
}

/** A diff of names never asks where the bytes lie, and that is two thirds of a tensor's size here. */
class WholeTensor implements StoredTensor {
  readonly key: string;
  readonly dtype: string;
  readonly shape: number[];
  readonly bytes: number;
  readonly #block: IndexBlock;
  readonly #record: number;
  #pieces: Piece[] | undefined;

  constructor(block: IndexBlock, record: number) {
    this.key = block.key(record);
    this.dtype = dtypeName(block.dtype(record));
    this.shape = block.shape(record);
    this.bytes = block.size(record);
    this.#block = block;
    this.#record = record;
  }

  get pieces(): Piece[] {
    this.#pieces ??= [pieceAt(this.#block, this.#record)];
    return this.#pieces;
  }
}

function tensorAt({ block, made }: TensorRun, record: number): StoredTensor {
  made[record] ??= new WholeTensor(block, record);
  return made[record];
}

function search(run: TensorRun, key: string): StoredTensor | undefined {
  for (let low = run.first, high = run.block.keys.length; low < high; ) {
    const middle = (low + high) >>> 1;
    const order = compareKeys(run.block.key(middle), key);
    if (order === 0) return tensorAt(run, middle);
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  return undefined;
}

export class BundleTensors implements ReadonlyMap<string, StoredTensor> {
  readonly size: number;
  readonly #runs: readonly TensorRun[];
  #all: StoredTensor[] | undefined;
  #byKey: Map<string, StoredTensor> | undefined;
  #lookups = 0;

  constructor(runs: readonly TensorRun[], size: number) {
    this.#runs = runs;
    this.size = size;
  }

  #each<Item>(make: (run: TensorRun, record: number) => Item): Item[] {
    const items = new Array<Item>(this.size);
    let count = 0;
    for (const run of this.#runs) {
      for (let record = run.first; record < run.block.keys.length; record++) {
        items[count++] = make(run, record);
      }
    }
    return items;
  }

  get #map(): Map<string, StoredTensor> {
    this.#all ??= this.#each(tensorAt);
    this.#byKey ??= keyMapOf(
      this.#all,
      ({ key }) => key,
      (tensor) => tensor,
    );
    return this.#byKey;
  }

  mapSummaries<Item>(convert: (summary: TensorSummary) => Item): Item[] {
    return this.#each((run, record) => convert(summaryAt(run, record)));
  }

  get(key: string): StoredTensor | undefined {
    if (this.#byKey || this.#lookups++ >= FEW_LOOKUPS) return this.#map.get(key);
    const run = this.#runs.findLast(({ block, first }) => compareKeys(block.key(first), key) <= 0);
    return run && search(run, key);
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  values(): ArrayIterator<StoredTensor> {
    this.#all ??= this.#each(tensorAt);
    return this.#all.values();
  }

  keys(): MapIterator<string> {
    return this.#map.keys();
  }

  entries(): MapIterator<[string, StoredTensor]> {
    return this.#map.entries();
  }

  [Symbol.iterator](): MapIterator<[string, StoredTensor]> {
    return this.entries();
  }

  forEach(visit: Parameters<ReadonlyMap<string, StoredTensor>["forEach"]>[0]): void {
    this.#map.forEach(visit);
  }
}
