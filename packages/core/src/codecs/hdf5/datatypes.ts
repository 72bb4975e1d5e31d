// What the elements of a dataset or attribute are, and how many.
import { byteText } from "../../base/bytes.js";
import type { Cursor } from "../../base/cursor.js";
import { padded } from "./source.js";

export interface Datatype {
  /** NumPy's name for a number, else "string" or "opaque". */
  dtype: string;
  /** The bytes that an element takes in its dataset. */
  width: number;
  /** For a big-endian number, how many bytes to reverse at a time. */
  swap?: number;
  /** The element is a reference to a string in a global heap. */
  variableLength?: boolean;
  /** Why its values cannot be read. */
  unsupported?: string;
}

export interface Dataspace {
  shape: number[];
  /** What the shape may grow to. */
  largest: number[];
}

/** The classes that are not read, or not in all their forms. */
const CLASSES = new Map([
  [0, "integers of an odd width"],
  [1, "floating-point numbers that are not IEEE's"],
  [2, "times"],
  [4, "bit fields"],
  [6, "compound types"],
  [7, "references"],
  [8, "enumerations"],
  [9, "sequences of varying length"],
  [10, "array types"],
]);

/** By width, exponent bits and mantissa bits. */
const FLOATS = new Map([
  ["2 5 10", "float16"],
  ["2 8 7", "bfloat16"],
  ["4 8 23", "float32"],
  ["8 11 52", "float64"],
]);

function skipName(message: Cursor, version: number, name: string): boolean {
  const length = version < 3 ? padded(name.length + 1) : name.length + 1;
  if (message.left < length) return false;
  return byteText(message.take(length)).startsWith(`${name}\0`);
}

/** h5py stores a complex number as a compound of `r` and `i`. */
function parseComplex(message: Cursor, version: number, width: number): Datatype | undefined {
  let part: Datatype | undefined;
  for (const [index, name] of ["r", "i"].entries()) {
    if (!skipName(message, version, name)) return undefined;
    if (message.uint(version < 3 ? 4 : 1) !== (index * width) / 2) return undefined;
    message.skip(version === 1 ? 28 : 0);
    if (((message.bytes[message.at] ?? 0) & 15) !== 1) return undefined;
    part = parseDatatype(message);
    if (part.unsupported || part.width < 4 || 2 * part.width !== width) return undefined;
  }
  return { ...part, dtype: `complex${8 * width}`, width };
}

/** h5py stores a boolean as an enumeration of FALSE and TRUE. */
function isBoolean(message: Cursor, version: number): boolean {
  message.skip(12);
  const named = skipName(message, version, "FALSE") && skipName(message, version, "TRUE");
  return named && message.uint(2) === 0x100;
}

export function parseDatatype(message: Cursor): Datatype {
  const [first, bits, width] = [message.uint(1), message.uint(3), message.uint(4)];
  const [kind, version] = [first & 15, first >> 4];
  if (width === 0 || version === 0) throw message.damaged("has a malformed datatype");
  const number = (dtype: string) => ({
    dtype,
    width,
    ...(bits & 1 && width > 1 && { swap: width }),
  });
  if (kind === 0 && [1, 2, 4, 8].includes(width) && message.skip(2).uint(2) === 8 * width) {
    return number(`${bits & 8 ? "" : "u"}int${8 * width}`);
  }
  if (kind === 1) {
    const [, , , , , exponent, , mantissa] = message.take(12);
    const dtype = FLOATS.get(`${width} ${exponent} ${mantissa}`);
    if (dtype) return number(dtype);
  }
  if (kind === 3) return { dtype: "string", width };
  if (kind === 5) return { dtype: "opaque", width };
  if (kind === 8 && width === 1 && bits === 2 && isBoolean(message, version)) {
    return { dtype: "bool", width };
  }
  if (kind === 9 && (bits & 15) === 1 && width === 16) {
    return { dtype: "string", width, variableLength: true };
  }
  const complex = kind === 6 && bits === 2 ? parseComplex(message, version, width) : undefined;
  return (
    complex ?? {
      dtype: "opaque",
      width,
      unsupported: CLASSES.get(kind) ?? `datatype class ${kind}`,
    }
  );
}

export function parseDataspace(message: Cursor): Dataspace {
  const [version, rank, flags, kind] = message.take(4);
  if ((version !== 1 && version !== 2) || (rank as number) > 32) {
    throw message.damaged("has a malformed shape");
  }
  message.skip(version === 1 ? 4 : 0);
  // A "null" dataspace has no elements, which a scalar's empty shape would not say.
  if (version === 2 && kind === 2) return { shape: [0], largest: [0] };
  const sizes = () => Array.from({ length: rank as number }, () => message.uint(8));
  const shape = sizes();
  const largest = (flags as number) & 1 ? sizes() : shape;
  const count = shape.reduce((product, size) => product * Math.max(size, 1), 1);
  if (count > 2 ** 48 || shape.some((size, axis) => size > (largest[axis] as number))) {
    throw message.damaged("has an impossible shape");
  }
  return { shape, largest };
}
