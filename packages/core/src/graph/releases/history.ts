// Which ops, attributes and types each release knows, as dumped from the releases themselves.
import { CkptdiffError } from "../../base/errors.js";
import { CONTRIB, type OpLibrary, opLibraries } from "./libraries.js";
import { compareReleases, formatReleases, inSpans, valueIn } from "./spans.js";

export interface ReleaseFacts {
  /** The patch release that was examined. */
  version: string;
  graphVersion: number;
  ignoresUnknownAttrs: boolean;
}

interface AttrRecord {
  /** Absent when the op has always had it. */
  in?: string;
  /** A serialized AttrValue, in base 64. */
  default?: string;
  /** The releases in which it had no default yet. */
  required?: string;
  /** DataType values or strings; null for no restriction. Absent when that never changed. */
  allowed?: Record<string, (number | string)[] | null>;
}

interface OpRecord {
  in: string;
  attrs: Record<string, AttrRecord>;
  /** The graph version from which it is refused. */
  deprecated?: Record<string, number>;
  /** How many it takes. Absent when that never changed, or is a list's length. */
  inputs?: Record<string, number>;
  accelerator?: boolean;
}

interface OpData {
  releases: Record<string, ReleaseFacts>;
  ops: Record<string, OpRecord>;
  contrib: Record<string, { in: string; module: string }>;
  libraries: Record<string, string>;
}

/** Names come from users' files, so `constructor` must find nothing. */
const own = <Value>(table: Record<string, Value> | undefined, key: string) =>
  table && Object.hasOwn(table, key) ? table[key] : undefined;

export class OpHistory {
  /** Every minor release, oldest first. */
  readonly releases: readonly string[];
  readonly newest: string;
  readonly #data: OpData;
  readonly #expanded = new Map<string, readonly string[]>();
  readonly #differences = new WeakMap<object, WeakMap<object, readonly string[]>>();

  constructor(data: OpData) {
    this.#data = data;
    this.releases = Object.keys(data.releases);
    this.newest = this.releases.at(-1) as string;
  }

  #within(spans = ""): readonly string[] {
    const releases = this.#expanded.get(spans) ?? this.releases.filter((r) => inSpans(spans, r));
    this.#expanded.set(spans, releases);
    return releases;
  }

  /** Those of `some` that are not among `others`. Most lists are the same few, so each is done once. */
  except(some: readonly string[], others: readonly string[]): readonly string[] {
    const known = this.#differences.get(some) ?? new WeakMap();
    const rest = known.get(others) ?? some.filter((release) => !others.includes(release));
    this.#differences.set(some, known.set(others, rest));
    return rest;
  }

  #op = (op: string) => own(this.#data.ops, op);
  #attr = (op: string, attr: string) => own(this.#op(op)?.attrs, attr);

  /** The release meant by "1.12", "v2.4.1" or "2.16.0rc0". A later one than any known is the newest. */
  resolve(version: string): string {
    const release = minorRelease(version);
    if (release && compareReleases(release, this.newest) > 0) return this.newest;
    if (release && this.releases.includes(release)) return release;
    const lastOfFirst = this.releases.findLast((each) => each.startsWith("1."));
    throw new CkptdiffError(
      "usage",
      `"${version}" is not a TensorFlow release that ckptdiff knows; give one of 1.0 to ${lastOfFirst} or 2.0 to ${this.newest}`,
    );
  }

  facts(release: string): ReleaseFacts {
    return this.#data.releases[release] as ReleaseFacts;
  }

  format(releases: readonly string[]): string {
    return formatReleases(releases, this.releases);
  }

  /** The releases whose core has this op. */
  releasesWithOp(op: string): readonly string[] {
    return this.#within(this.#op(op)?.in);
  }

  releasesWithAttr(op: string, attr: string): readonly string[] {
    const record = this.#attr(op, attr);
    return this.#within(record && (record.in ?? this.#op(op)?.in));
  }

  /** The releases that register this op once `tf.contrib` has loaded it. */
  releasesWithContribOp(op: string): readonly string[] {
    return this.#within(own(this.#data.contrib, op)?.in);
  }

  hasOp(op: string, release: string): boolean {
    return this.releasesWithOp(op).includes(release);
  }

  hasAttr(op: string, attr: string, release: string): boolean {
    return this.releasesWithAttr(op, attr).includes(release);
  }

  /** Every attribute that the op has had in any release. */
  attrsOf(op: string): string[] {
    return Object.keys(this.#op(op)?.attrs ?? {});
  }

  /** The serialized AttrValue that a node without this attribute gets. */
  attrDefault(op: string, attr: string): Uint8Array | undefined {
    const encoded = this.#attr(op, attr)?.default;
    return encoded === undefined
      ? undefined
      : Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0));
  }

  /** The releases that refuse a node without this attribute, although a later one has a default. */
  releasesRequiring(op: string, attr: string): readonly string[] {
    return this.#within(this.#attr(op, attr)?.required);
  }

  /** Whether releases differ in the types or strings that this attribute may hold. */
  hasChangingValues(op: string, attr: string): boolean {
    return this.#attr(op, attr)?.allowed !== undefined;
  }

  /** `value` is a DataType's number, or a string. */
  allowsValue(op: string, attr: string, value: number | string, release: string): boolean {
    return valueIn(this.#attr(op, attr)?.allowed, release)?.includes(value) ?? true;
  }

  /** The release refuses this op in a graph whose producer is this version or later. */
  deprecatedFrom(op: string, release: string): number | undefined {
    return valueIn(this.#op(op)?.deprecated, release);
  }

  hasChangingInputs(op: string): boolean {
    return this.#op(op)?.inputs !== undefined;
  }

  /** The releases that have the op, but with another number of inputs. */
  releasesRefusingInputs(op: string, count: number): readonly string[] {
    const counts = this.#op(op)?.inputs;
    return this.releasesWithOp(op).filter((each) => (valueIn(counts, each) ?? count) !== count);
  }

  /** A TPU, cuDNN or NCCL op, for which no release has a CPU kernel. */
  needsAccelerator(op: string): boolean {
    return this.#op(op)?.accelerator ?? false;
  }

  /** The library that supplies this op outside the core. */
  libraryOf(op: string): OpLibrary | undefined {
    const listed = own(this.#data.libraries, op);
    const found = opLibraries.find(({ id, prefix }) => id === listed || prefix?.test(op));
    const module = own(this.#data.contrib, op)?.module;
    if (found || !module) return found;
    return { id: CONTRIB, name: "tf.contrib", statement: `tf.contrib.${module}` };
  }
}

/** "1.14" for "1.14.0", "v1.14" or "tensorflow==1.14.0rc1". */
export function minorRelease(version: string): string | undefined {
  const match = /^[a-z_ =-]{0,30}(\d{1,3})\.(\d{1,3})(?:$|[.a-z+-])/i.exec(version.trim());
  return match ? `${Number(match[1])}.${Number(match[2])}` : undefined;
}

let loading: Promise<OpHistory> | undefined;

/** The data is a separate chunk, so that jobs which do not need it never pay for it. */
export function loadOpHistory(): Promise<OpHistory> {
  loading ??= import("./data/ops.json", { with: { type: "json" } }).then(
    (data) => new OpHistory(data.default as unknown as OpData),
  );
  return loading;
}
