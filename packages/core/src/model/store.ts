// Stored tensors, whatever their format. Each format has a folder in stores/ that implements this.
import type { DamagedFileError } from "../base/errors.js";
import type { FileSystem, OpenFile } from "../io/file-system.js";
import type { OpenFiles } from "../io/open-files.js";
import type { OpenKerasFile } from "./keras-file.js";
import type { ObjectGraph } from "./object-graph.js";
import type { Extent } from "./slices.js";
import type { StoreWriter } from "./store-writer.js";

export interface TensorSummary {
  key: string;
  dtype: string;
  shape: number[];
  /** Stored size. Where a format does not say, elements times width, which leaves strings at 0. */
  bytes: number;
  /** The key as people read it, where the format's keys are not made for them. */
  label?: string;
  /** The variable's own name, where that differs from the key. */
  variable?: string;
}

/** A part of a tensor that is stored by itself. Most tensors are one piece. */
export interface Piece {
  /** Which part of the tensor this is; undefined for all of it. */
  extents: Extent[] | undefined;
  shard: number;
  /** Where it lies in its shard. Both are 0 where only the format's decoder can tell. */
  offset: number;
  size: number;
  /** Only the format's decoder knows what it covers. */
  checksum?: number;
}

export interface StoredTensor extends TensorSummary {
  /** May be a getter, which `{ ...tensor }` does not copy. */
  readonly pieces: Piece[];
}

/** A file that holds values. */
export interface Shard {
  path: string;
  /** Undefined when the file is absent. */
  size: number | undefined;
  /** Set on an absent file that lists its own tensors: those keys of it that are known by name. */
  unlisted?: string[];
}

/** How the tensors hang together in the model that saved them. */
export interface Structure {
  kind: "objects";
  graph: ObjectGraph;
  /** As it is stored. */
  bytes?: Uint8Array;
}

/** What a model's files hold. It keeps no file open, and making it reads no values. */
export interface TensorStore {
  files: FileSystem;
  /** The name of its `StoreFormat`. Only stores/ and loaders/ may ask which it is. */
  format: string;
  /** What a loader would be given: a prefix, a pattern or a file. */
  prefix: string;
  /** The file that lists the tensors, where that is none of the shards. */
  indexPath?: string;
  shards: Shard[];
  /** True where every shard is known to be there and whole, which spares a look at each piece. */
  intact?: boolean;
  /**
   * What a checksum covers: a piece or a block, which any read verifies, or a whole file in an
   * archive, which only `Decoder.verify` does. Absent without any.
   */
  checksums?: "pieces" | "blocks" | "files";
  /** Texts that were saved with the tensors, and that a copy should keep. */
  metadata?: ReadonlyMap<string, string>;
  /** What the user should know of the way in which it was read. */
  notes?: string[];
  /** In the order of their keys. */
  tensors: ReadonlyMap<string, StoredTensor> & {
    mapSummaries?<Item>(convert: (summary: TensorSummary) => Item): Item[];
  };
  /** For a Keras file: its config, and how its weights are laid out. */
  keras?: OpenKerasFile;
  /** Undefined where there is none, or its file is absent. Damage is a `DamagedFileError`. */
  structure?(): Promise<Structure | undefined>;
  /**
   * `onRead` counts the bytes that `strings` and `verify` read themselves. A job may ask for a
   * decoder for each tensor, so making one must not go through them all.
   */
  decoder(files: OpenFiles, onRead: (bytes: number) => void): Promise<Decoder>;
}

/** Fills `target` with little-endian, row-major elements from element `start` on. */
export type ReadElements = (target: Uint8Array, start: number) => Promise<void>;

export interface ByteRange {
  path: string;
  offset: number;
  size: number;
}

/** Little-endian elements that lie in a file as they are, so that any thread can read them. */
export interface PlainBytes extends ByteRange {
  /** Judges the CRC32C of the whole range, where the format has stored one. */
  damage?(crc: number): DamagedFileError | undefined;
}

export interface PieceOf {
  tensor: StoredTensor;
  piece: Piece;
}

export interface Verification {
  /** Each corrupt piece, with what its loader raises where that is known. */
  corrupt: Map<Piece, string | undefined>;
  /** Damage that cannot be pinned on a piece, since one checksum covers a whole file. */
  files?: DamagedFileError[];
  /** What the format can tell of the cause. */
  evidence?: string;
}

/** The CRC32C of each range, read on as many threads as pay. */
export type ChecksumRanges = (ranges: readonly ByteRange[]) => Promise<number[]>;

/** One job's access to a store's pieces. It serves one read at a time. */
export interface Decoder {
  numbers(part: PieceOf): PlainBytes | ReadElements;
  /** The elements of a piece of strings, or of variants as their serialized messages. */
  strings?(part: PieceOf): Promise<Uint8Array[]>;
  /** Absent where the format has no checksums. */
  verify?(parts: readonly PieceOf[], checksum: ChecksumRanges): Promise<Verification>;
  close?(): Promise<void>;
}

/** Where a store is, before any of it is parsed. */
export interface StoreLocation {
  format: string;
  prefix: string;
  /** The files that list its tensors. */
  paths: string[];
  /** Set for a store that is in memory only. */
  opened?: TensorStore;
}

/** One save among the files of a folder. */
export interface Claim {
  prefix: string;
  /** Undefined where only data is there, and nothing that lists it. */
  location: StoreLocation | undefined;
  /** Its own files that are there. */
  files: string[];
  /** Those that it needs and the folder lacks. A name that cannot be told ends in `*`. */
  missing: string[];
  /** Set for a file that only describes a model. */
  holdsNoValues?: boolean;
}

export interface ShardFaults {
  /** What gives each tensor its place: "index". */
  listing: string;
  /** Set where the loader refuses a damaged shard whichever tensors are wanted: a sentence on that. */
  refusedWhole?: string;
  /** What TensorFlow raises for a shard that is absent, that is too short, or has other bytes. */
  raised?: { absent(path: string): string; short: string; garbled: string };
  /** A file that looks like this absent shard of `size` bytes under another name. */
  findRenamed?(store: TensorStore, path: string, size: number): Promise<string | undefined>;
}

export interface StoreFormat {
  name: string;
  /** What a file is for which `sniff` holds: "a V1 checkpoint". */
  description: string;
  /** Whether TensorFlow's savers write it. They glob its prefix, and name it in a state file. */
  savedByTensorFlow: boolean;
  /** Whether this file lists tensors in this format, by content. `head` is its first 8 KiB. */
  sniff(file: OpenFile, head: Uint8Array): Promise<boolean>;
  /** What a loader would open at exactly this path. It lists no folder, since a URL cannot. */
  at(files: FileSystem, path: string): Promise<StoreLocation | undefined>;
  /** By name alone: the prefix of the save that this path would be one file of. */
  partOf?(path: string): { prefix: string; part: "index" | "data" } | undefined;
  /** The saves among these names of one folder. It may look into some of the files. */
  claim(files: FileSystem, folder: string, names: readonly string[]): Promise<Claim[]>;
  /** Reads the listing and the shards' sizes. A listing that is damaged is a `DamagedFileError`. */
  open(files: FileSystem, location: StoreLocation): Promise<TensorStore>;
  /** A name without the ending that this format gives to a save. */
  stemOf?(name: string): string;
  /** For shards that are placed by a listing elsewhere, so that their sizes can be checked. */
  shardFaults?: ShardFaults;
  /** The ending of an output's name that chooses this format. */
  extension?: string;
  writer?(): Promise<StoreWriter>;
}

/** `convert` is given new objects, which it may keep and change. */
export function mapSummaries<Item>(
  { tensors }: TensorStore,
  convert: (summary: TensorSummary) => Item,
): Item[] {
  return (
    tensors.mapSummaries?.(convert) ??
    Array.from(tensors.values(), ({ pieces, ...summary }) => convert(summary))
  );
}

/** Whether tensors are missing from the listing, because the file that lists them is absent. */
export function isPartlyListed({ shards }: TensorStore): boolean {
  return shards.some(({ unlisted }) => unlisted);
}
