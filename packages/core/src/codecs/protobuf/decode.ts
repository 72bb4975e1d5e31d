// Binary messages to plain objects, by the schema. protobufjs reads the wire format alone: its own
// decoders are made with `eval`, which is slow to start and which a page would have to allow.
import protobuf from "protobufjs/minimal.js";
import { DamagedFileError, messageOf } from "../../base/errors.js";
import { limits } from "../../base/limits.js";
import { LENGTH_DELIMITED, messageType } from "./fields.js";
import type { Int64, Message, MessageName } from "./schema.js";

const { Reader } = protobuf;

type Decoded = Record<string, unknown>;

/** Makes the length at the reader's position its limit, and gives the limit to go back to. */
function enter(reader: protobuf.Reader): number {
  const outer = reader.len;
  const end = reader.uint32() + reader.pos;
  if (end > outer) throw new RangeError("index out of range");
  reader.len = end;
  return outer;
}

/** A message that comes twice in a singular field is merged into the `earlier` one. */
function readMessage(
  name: MessageName,
  reader: protobuf.Reader,
  depth: number,
  earlier?: Decoded,
  skipped?: string,
) {
  if (depth > limits.messageDepth) throw new RangeError("max depth exceeded");
  const { byId, repeated, defaults } = messageType(name);
  const message: Decoded = earlier ?? Object.create(defaults);
  if (!earlier) for (const field of repeated) message[field] = [];
  while (reader.pos < reader.len) {
    const tag = reader.tag();
    const field = byId[tag >>> 3];
    const wireType = tag & 7;
    const list = field?.repeated ? (message[field.name] as unknown[]) : undefined;
    if (field?.wireType === wireType && field.name !== skipped) {
      let value: unknown;
      if (field.scalar) value = reader[field.scalar]();
      else {
        const outer = enter(reader);
        const merged = list ? undefined : (message[field.name] as Decoded | undefined);
        value = readMessage(field.type as MessageName, reader, depth + 1, merged);
        reader.len = outer;
      }
      if (list) list.push(value);
      else message[field.name] = value;
    } else if (list && field?.scalar && wireType === LENGTH_DELIMITED && field.name !== skipped) {
      const outer = enter(reader);
      while (reader.pos < reader.len) list.push(reader[field.scalar]());
      reader.len = outer;
    } else reader.skipType(wireType, depth, tag >>> 3);
  }
  return message;
}

/** Decodes a message of the file at `path`, which a failure names. The field `skipped` is left empty. */
export function decode<Name extends MessageName>(
  name: Name,
  bytes: Uint8Array,
  path: string,
  skipped?: keyof Message<Name> & string,
): Message<Name> {
  try {
    return readMessage(name, new Reader(bytes), 0, undefined, skipped) as Message<Name>;
  } catch (cause) {
    throw malformed(name, path, cause);
  }
}

export function malformed(name: MessageName, path: string, cause: unknown): DamagedFileError {
  return new DamagedFileError(path, `a ${name} message in it is malformed (${messageOf(cause)})`, {
    cause,
  });
}

/** Reads it as signed, and rounds beyond 2^53. */
export function toNumber(value: Int64): number {
  return typeof value === "number" ? value : value.high * 2 ** 32 + (value.low >>> 0);
}

/** Null for an unknown rank; an unknown size is -1. */
export function toShape(shape: Message<"Shape"> | null | undefined): number[] | null {
  return !shape || shape.unknown_rank ? null : shape.dim.map(({ size }) => toNumber(size));
}

export interface PeekedField {
  id: number;
  /** Set for a length-delimited field, and cut short where the bytes at hand end. */
  bytes?: Uint8Array;
  /** Where its value starts, and where it claims to end, which may be past the bytes at hand. */
  start: number;
  end: number;
}

/** The top-level fields of what may be only the start of a message, or no message at all. */
export function peekFields(bytes: Uint8Array, most = Number.POSITIVE_INFINITY): PeekedField[] {
  const reader = new Reader(bytes);
  const fields: PeekedField[] = [];
  try {
    while (reader.pos < reader.len && fields.length < most) {
      const tag = reader.uint32();
      // Groups are the one wire type that takes more than a glance to skip, and TensorFlow has none.
      if (tag >>> 3 === 0 || (tag & 7) === 3) break;
      if ((tag & 7) === 2) {
        const end = reader.uint32() + reader.pos;
        fields.push({
          id: tag >>> 3,
          bytes: bytes.subarray(reader.pos, end),
          start: reader.pos,
          end,
        });
        reader.pos = end;
      } else {
        fields.push({ id: tag >>> 3, start: reader.pos, end: reader.skipType(tag & 7).pos });
      }
    }
  } catch {
    // The fields before the fault are the answer.
  }
  return fields;
}
