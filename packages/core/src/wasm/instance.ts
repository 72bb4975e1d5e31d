import { CkptdiffError } from "../base/errors.js";
import { readerBytes } from "./binary.generated.js";

export interface ReaderExports {
  memory: WebAssembly.Memory;
  heapStart(): number;
  crc32c(seed: number, start: number, length: number): number;
  joinCrcs(first: number, second: number, secondLength: number): number;
  byteValues(): number;
  widen(layout: number, source: number, count: number, out: number): void;
  measure(layout: number, source: number, count: number, out: number): void;
  countNonFinite(start: number, length: number, width: number, exponent: number): number;
  countBins(
    layout: number,
    source: number,
    count: number,
    edges: number,
    bins: number,
    counts: number,
  ): void;
  compare(
    layout: number,
    first: number,
    second: number,
    count: number,
    atol: number,
    rtol: number,
    out: number,
  ): void;
  measureBlock(block: number, length: number, out: number): number;
  expandBlock(block: number, length: number, keys: number, spans: number): void;
  firstUnordered(keys: number, spans: number, count: number): number;
  quoteKeys(keys: number, spans: number, count: number, out: number): number;
  decodeEntries(
    block: number,
    spans: number,
    first: number,
    count: number,
    rows: number,
    dimensions: number,
  ): number;
}

const PAGE_BYTES = 65536;
/** Room for the reader's own tables, and for a workspace's buffers. */
const FIRST_PAGES = 32;
let compiled: WebAssembly.Module | undefined;
let shared: ReaderExports | undefined;

function reserving<Result>(reserve: () => Result): Result {
  try {
    return reserve();
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    const message =
      "there is no room for WebAssembly's memory. If ulimit -v is set, raise it, or start a program that uses the library with node --disable-wasm-trap-handler --wasm-max-mem-pages=8192";
    throw new CkptdiffError("limit", message, { cause });
  }
}

/** An instance with a memory of its own. One that cannot grow reserves less address space. */
export function instantiate({ grows }: { grows: boolean }): ReaderExports {
  compiled ??= new WebAssembly.Module(new Uint8Array(readerBytes));
  const size = grows ? { initial: FIRST_PAGES } : { initial: FIRST_PAGES, maximum: FIRST_PAGES };
  const memory = reserving(() => new WebAssembly.Memory(size));
  const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
  return exports as unknown as ReaderExports;
}

/** The instance for work that finishes without an `await`. */
export function wasm(): ReaderExports {
  shared ??= instantiate({ grows: true });
  return shared;
}

type Addresses<Sizes> = { [Index in keyof Sizes]: number };

/** Lays buffers of these sizes out from the start of the heap, and returns their addresses. */
export function layOut<const Sizes extends number[]>(
  { memory, heapStart }: ReaderExports,
  sizes: Sizes,
): Addresses<Sizes> {
  let end = heapStart();
  const addresses = sizes.map((size) => {
    const start = end;
    end += Math.ceil(size / 16) * 16;
    return start;
  });
  const lacking = end - memory.buffer.byteLength;
  if (lacking > 0) reserving(() => memory.grow(Math.ceil(lacking / PAGE_BYTES)));
  return addresses as Addresses<Sizes>;
}

/**
 * Buffers in the shared instance. The next call reuses the space and may detach views, so finish
 * with it before any `await`.
 */
export function scratch<const Sizes extends number[]>(...sizes: Sizes): Addresses<Sizes> {
  return layOut(wasm(), sizes);
}

export function heapBytes(start: number, length: number): Uint8Array {
  return new Uint8Array(wasm().memory.buffer, start, length);
}
