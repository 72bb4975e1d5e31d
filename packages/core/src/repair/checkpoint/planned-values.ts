// The values of planned tensors. Every stored byte that is read for them is verified.
import { concatBytes } from "../../base/bytes.js";
import { dtypeNamed, elementCount } from "../../base/dtypes.js";
import { SliceLayout } from "../../model/slice-layout.js";
import { type Extent, sameSlices, sliceShape } from "../../model/slices.js";
import type { StoredTensor } from "../../model/store.js";
import type { OutgoingTensor } from "../../model/store-writer.js";
import type { TensorReader } from "../../stores/reader.js";
import { isNumeric } from "../../values/elements.js";
import { refusal } from "../refusal.js";
import { castElements } from "./cast.js";
import type { PlannedTensor } from "./plan.js";
import { CHUNK_BYTES, rearranged, WINDOW_BYTES } from "./rearrange.js";

function* repeated(unit: Uint8Array, size: number): Generator<Uint8Array> {
  if (size === 0) return;
  const times = Math.ceil(Math.min(size, CHUNK_BYTES) / unit.length);
  const chunk = concatBytes(new Array(times).fill(unit));
  for (let at = 0; at < size; at += chunk.length) yield chunk.subarray(0, size - at);
}

/** It serves one piece at a time. */
export class PlannedValues {
  readonly #reader: TensorReader;
  readonly #chunk = new Uint8Array(CHUNK_BYTES);
  #window: Uint8Array | undefined;
  #verified: StoredTensor | undefined;
  #strings: { source: StoredTensor; all: Uint8Array[] } | undefined;

  constructor(reader: TensorReader) {
    this.#reader = reader;
  }

  #refuse(reason: string): never {
    throw refusal(this.#reader.store.prefix, reason);
  }

  async #stringsOf(source: StoredTensor, extents: Extent[] | undefined) {
    const { key, dtype, shape } = source;
    if (dtype !== "string") {
      this.#refuse(`${key} holds ${dtype} values, which can only be copied as they are`);
    }
    if (this.#strings?.source !== source) {
      this.#strings = { source, all: await this.#reader.strings(source) };
    }
    const [{ all }, layout] = [this.#strings, new SliceLayout(shape, extents)];
    return Array.from(
      { length: layout.count },
      (_, at) => all[layout.positionOf(at)] as Uint8Array,
    );
  }

  /** A type that we cannot decode is copied as its bytes, where they lie as they are. */
  #readable(tensor: StoredTensor): StoredTensor {
    const [piece] = tensor.pieces;
    if (isNumeric(tensor.dtype) || !piece || piece.extents) return tensor;
    const isPlain = typeof this.#reader.decoder.numbers({ tensor, piece }) !== "function";
    return isPlain
      ? { ...tensor, dtype: "uint8", shape: [piece.size], pieces: tensor.pieces }
      : tensor;
  }

  async *#numbersOf({ dtype, axes }: PlannedTensor, source: StoredTensor, extents?: Extent[]) {
    let chunks = this.#reader.chunks(this.#readable(source), this.#chunk);
    if (axes || extents) {
      // Only reading from end to end verifies checksums.
      while (this.#verified !== source && !(await chunks.next()).done);
      this.#verified = source;
      this.#window ??= new Uint8Array(WINDOW_BYTES);
      const buffers = { chunk: this.#chunk, window: this.#window };
      chunks = rearranged(this.#reader, source, { axes, extents }, buffers);
    }
    const lost = (value: number | bigint) =>
      this.#refuse(`${source.key} holds ${value}, which ${dtype} cannot`);
    for await (const chunk of chunks) {
      yield dtype === source.dtype ? chunk : castElements(chunk, source.dtype, dtype, lost);
    }
  }

  outgoing(key: string, tensor: PlannedTensor): OutgoingTensor {
    const { source, dtype, shape, axes, slices } = tensor;
    if (source instanceof Uint8Array) {
      const size = (extents?: Extent[]) =>
        elementCount(extents ? sliceShape(extents, shape) : shape) * dtypeNamed(dtype).width;
      const numbers = (extents?: Extent[]) => repeated(source, size(extents));
      return { key, dtype, shape, slices, numbers, strings: async () => [] };
    }
    const stored = source.pieces.map(({ extents }) => extents);
    const same = dtype === source.dtype && !axes && sameSlices(slices, stored);
    return {
      key,
      dtype,
      shape,
      slices,
      unchanged: same ? { tensor: source, decoder: this.#reader.decoder } : undefined,
      numbers: (extents) => this.#numbersOf(tensor, source, extents),
      strings: (extents) => this.#stringsOf(source, extents),
    };
  }
}
