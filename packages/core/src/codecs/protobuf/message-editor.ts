// Changes some fields of a protocol buffer and keeps the bytes of all others, known to us or not.
import protobuf from "protobufjs/minimal.js";
import { malformed } from "./decode.js";
import { fieldOf, LENGTH_DELIMITED, messageType, tagOf } from "./fields.js";
import type { MessageName } from "./schema.js";
import type { Stretch } from "./stretches.js";

const encoder = new TextEncoder();

function writeMessage(name: MessageName, fields: object, writer: protobuf.Writer): protobuf.Writer {
  for (const field of messageType(name).byId) {
    if (!field || !Object.hasOwn(fields, field.name)) continue;
    const given = (fields as Record<string, unknown>)[field.name];
    if (given === undefined || given === null) continue;
    for (const value of field.repeated ? (given as unknown[]) : [given]) {
      writer.uint32(tagOf(field));
      if (field.scalar) writer[field.scalar](value as never);
      else writeMessage(field.type as MessageName, value as object, writer.fork()).ldelim();
    }
  }
  return writer;
}

export function encode(name: MessageName, fields: object): Uint8Array {
  return writeMessage(name, fields, new protobuf.Writer()).finish();
}

/** One message, binary or text. Fields go by their names in `schema`. */
export interface MessageEditor {
  /** The messages in a field, in order. Changes to them are changes to this one. */
  children(field: string): MessageEditor[];
  /** Removes the values at the positions that `chosen` picks. */
  remove(field: string, chosen: (position: number) => boolean): void;
  /** Adds a string, or a serialized message. */
  append(field: string, value: string | Uint8Array): void;
  serialize(): Uint8Array;
}

export function setStrings(message: MessageEditor, field: string, values: readonly string[]): void {
  message.remove(field, () => true);
  for (const value of values) message.append(field, value);
}

/** A field as it was read. It holds places, since a view of bytes takes a hundred bytes itself. */
interface ReadField {
  id: number;
  /** Where its tag starts, where its payload does if it has a length, and where it ends. */
  start: number;
  payloadAt: number | undefined;
  end: number;
  child: BinaryEditor | undefined;
}

interface AddedField {
  id: number;
  value: string | Uint8Array;
  child: BinaryEditor | undefined;
}

function splitFields({ bytes, start: first, end }: Stretch): ReadField[] {
  const reader = new protobuf.Reader(bytes);
  reader.pos = first;
  reader.len = end;
  const fields: ReadField[] = [];
  while (reader.pos < end) {
    const start = reader.pos;
    const tag = reader.uint32();
    const length = (tag & 7) === LENGTH_DELIMITED ? reader.uint32() : undefined;
    const payloadAt = length === undefined ? undefined : reader.pos;
    if (length === undefined) reader.skipType(tag & 7);
    else reader.skip(length);
    fields.push({ id: tag >>> 3, start, payloadAt, end: reader.pos, child: undefined });
  }
  return fields;
}

export class BinaryEditor implements MessageEditor {
  readonly #name: MessageName;
  readonly #message: Stretch;
  /** Undefined until it is looked into. */
  #split: (ReadField | AddedField)[] | undefined;

  constructor(name: MessageName, bytes: Uint8Array, path: string, start = 0, end = bytes.length) {
    this.#name = name;
    this.#message = { bytes, start, end, path };
  }

  get #fields(): (ReadField | AddedField)[] {
    try {
      this.#split ??= splitFields(this.#message);
    } catch (cause) {
      throw malformed(this.#name, this.#message.path, cause);
    }
    return this.#split;
  }

  private get isOpened(): boolean {
    return this.#split !== undefined;
  }

  #open(name: MessageName, field: ReadField | AddedField): BinaryEditor | undefined {
    const { bytes, path } = this.#message;
    if ("value" in field) return new BinaryEditor(name, field.value as Uint8Array, path);
    if (field.payloadAt === undefined) return undefined;
    return new BinaryEditor(name, bytes, path, field.payloadAt, field.end);
  }

  children(field: string): MessageEditor[] {
    const { id, type } = fieldOf(this.#name, field);
    const own = this.#fields.filter((each) => each.id === id);
    for (const each of own) each.child ??= this.#open(type as MessageName, each);
    return own.map(({ child }) => child).filter((child) => child !== undefined);
  }

  remove(field: string, chosen: (position: number) => boolean): void {
    const { id } = fieldOf(this.#name, field);
    let position = 0;
    // Unlike a filtered list, its copy has no spare room.
    this.#split = this.#fields.filter((each) => each.id !== id || !chosen(position++)).slice();
  }

  append(field: string, value: string | Uint8Array): void {
    this.#fields.push({ id: fieldOf(this.#name, field).id, value, child: undefined });
  }

  #write(writer: protobuf.Writer): protobuf.Writer {
    for (const field of this.#fields) {
      const tag = (field.id << 3) | LENGTH_DELIMITED;
      if (field.child?.isOpened) field.child.#write(writer.uint32(tag).fork()).ldelim();
      else if (!("value" in field))
        writer.raw(this.#message.bytes.subarray(field.start, field.end));
      else if (typeof field.value === "string")
        writer.uint32(tag).bytes(encoder.encode(field.value));
      else writer.uint32(tag).bytes(field.value);
    }
    return writer;
  }

  serialize(): Uint8Array {
    const { bytes, start, end } = this.#message;
    if (!this.#split) return bytes.subarray(start, end);
    const writer = new protobuf.Writer();
    // With some room for what was added, a large graph is not copied as the writer grows.
    writer.buf = new Uint8Array(Math.ceil((end - start + 1) * 1.1));
    return this.#write(writer).finish(true);
  }
}
