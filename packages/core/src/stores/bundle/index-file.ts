// Gathers the blocks of a V2 index into its tensors, and refuses entries that cannot be true.
import { sumOf } from "../../base/collections.js";
import { dtypeName, dtypes } from "../../base/dtypes.js";
import { DamagedFileError, overLimit } from "../../base/errors.js";
import { limits } from "../../base/limits.js";
import { compareKeys, decodeName } from "../../base/names.js";
import { formatCount } from "../../base/wording.js";
import { decode } from "../../codecs/protobuf/decode.js";
import { sliceKey, toExtents } from "../../model/slices.js";
import { requireShortKey, requireSoundShape } from "../../model/sound-entries.js";
import type { StoredTensor } from "../../model/store.js";
import type { IndexBlock } from "../../wasm/index-block.js";
import { invalidSize } from "./errors.js";
import { BundleTensors, pieceAt, type TensorRun } from "./tensors.js";

export class BundleIndex {
  /** For each shard, where its last tensor ends. */
  readonly shardEnds: number[];
  readonly #path: string;
  readonly #runs: TensorRun[] = [];
  /** Slice keys start with a zero byte, so they all come before the tensors that list them. */
  readonly #slices = new Map<string, { block: IndexBlock; record: number }>();
  #tensorCount = 0;
  #lastKey = "";

  constructor(path: string, shardCount: number) {
    this.#path = path;
    this.shardEnds = new Array<number>(shardCount).fill(0);
  }

  /** Takes the records from `start` on. */
  add(block: IndexBlock, start: number): void {
    const { keys } = block;
    if (start >= keys.length) return;
    const follows = compareKeys(this.#lastKey, block.key(start)) < 0;
    if (!follows || block.unordered >= 0) {
      const key = block.key(follows ? block.unordered : start);
      throw new DamagedFileError(this.#path, `its keys are out of order at ${key}`);
    }
    this.#lastKey = block.key(keys.length - 1);
    for (const key of keys) requireShortKey(this.#path, key);

    let first = start;
    for (; keys[first]?.startsWith("\0"); first++) {
      this.#slices.set(block.key(first), { block, record: first });
    }
    const made = new Array<StoredTensor | undefined>(keys.length);
    for (let record = first; record < keys.length; record++) {
      const sliced = block.sliced(record);
      if (sliced) made[record] = this.#partitioned(block, record, sliced);
      else this.#placeBytes(block, record);
    }
    if (first < keys.length) this.#runs.push({ block, first, made });
    this.#tensorCount += keys.length - first;
    if (this.#tensorCount + this.#slices.size > limits.keys) {
      throw overLimit(this.#path, "it holds too many keys", formatCount(limits.keys));
    }
  }

  tensors(): BundleTensors {
    return new BundleTensors(this.#runs, this.#tensorCount);
  }

  #placeBytes(block: IndexBlock, record: number): void {
    const path = this.#path;
    const key = block.key(record);
    const elements = block.elements(record);
    const shard = block.shard(record);
    const offset = block.offset(record);
    const size = block.size(record);
    // Only these can fail that check, so no list of sizes is made for the other entries.
    if (Number.isNaN(elements) || block.rank(record) > limits.rank)
      requireSoundShape(path, key, block.shape(record));
    const end = this.shardEnds[shard];
    if (end === undefined || offset < 0 || size < 0) {
      throw new DamagedFileError(path, `the entry of ${key} points outside the data files`);
    }
    const width = dtypes[block.dtype(record) - 1]?.width;
    const due = width ? elements * width : size;
    if (size !== due) {
      throw new DamagedFileError(path, `${key} is stored in ${size} bytes but needs ${due}`, {
        tensorflowError: invalidSize(key, size, due),
      });
    }
    this.shardEnds[shard] = Math.max(end, offset + size);
  }

  #partitioned(block: IndexBlock, record: number, entry: Uint8Array): StoredTensor {
    const key = block.key(record);
    const shape = block.shape(record);
    const slices = decode("BundleEntry", entry, this.#path).slices.map(toExtents);
    requireSoundShape(this.#path, key, shape, slices);
    const pieces = slices.map((extents) => {
      const part = this.#slices.get(decodeName(sliceKey(key, extents)));
      if (!part) throw new DamagedFileError(this.#path, `a slice of ${key} has no entry`);
      this.#placeBytes(part.block, part.record);
      return pieceAt(part.block, part.record, extents);
    });
    const bytes = sumOf(pieces, ({ size }) => size);
    return { key, dtype: dtypeName(block.dtype(record)), shape, bytes, pieces };
  }
}
