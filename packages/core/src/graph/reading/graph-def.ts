// A graph, decoded no further than it is asked about.
import protobuf from "protobufjs/minimal.js";
import { decode } from "../../codecs/protobuf/decode.js";
import type { Message } from "../../codecs/protobuf/schema.js";
import { type Stretch, Stretches } from "../../codecs/protobuf/stretches.js";
import { NodeIndex } from "./node-index.js";

export type AttrValue = Message<"AttrValue">;

const { utf8 } = protobuf.util;

const NODE_TAG = 0x0a;
const KEY_TAG = 0x0a;
const VALUE_TAG = 0x12;
const INPUT = 3;
const DEVICE = 4;
const ATTR = 5;

/** The value in an attribute's entry if its key is `name`, which is short and ASCII. */
function valueNamed(node: Uint8Array, start: number, end: number, name: string, path: string) {
  const keyLength = node[start + 1] as number;
  const valueAt = start + 2 + keyLength;
  // Writers put the key first, and then the value.
  if (node[start] === KEY_TAG && keyLength < 0x80) {
    if (keyLength !== name.length) return undefined;
    for (let at = 0; at < keyLength; at++) {
      if (node[start + 2 + at] !== name.charCodeAt(at)) return undefined;
    }
    const valueLength = node[valueAt + 1] as number;
    if (node[valueAt] === VALUE_TAG && valueLength < 0x80 && valueAt + 2 + valueLength === end)
      return node.subarray(valueAt + 2, end);
  }
  const { key, value } = decode("AttrEntry", node.subarray(start, end), path);
  return key === name ? value : undefined;
}

function stringsAt(bytes: Uint8Array, each: Stretches): string[] {
  const strings: string[] = [];
  while (each.next()) strings.push(utf8.read(bytes, each.start, each.end));
  return strings;
}

type NameSource = string | ((position: number) => string);

/** The serialized graph or function that a node lies in. */
interface Holder extends Stretch {
  functionName: string | undefined;
}

/** As a stretch, it is the serialized NodeDef. */
export class GraphNode implements Stretch {
  // `declare` spares each of a graph's many nodes from having its fields set twice.
  declare readonly op: string;
  /** Among the nodes of its graph or function, which lie in the order of their creation. */
  declare readonly position: number;
  declare readonly bytes: Uint8Array;
  declare readonly start: number;
  declare readonly end: number;
  readonly #holder: Holder;
  /** A function until it is asked for, since a check looks at every node and names only a few. */
  #name: NameSource;
  #inputs: readonly string[] | undefined;

  constructor(name: NameSource, position: number, index: NodeIndex, holder: Holder) {
    this.#name = name;
    this.op = index.opOf(position);
    this.position = position;
    this.bytes = holder.bytes;
    this.start = index.startOf(position);
    this.end = index.endOf(position);
    this.#holder = holder;
  }

  get path(): string {
    return this.#holder.path;
  }

  /** Of the function whose body holds it; undefined at the top level. */
  get functionName(): string | undefined {
    return this.#holder.functionName;
  }

  get name(): string {
    if (typeof this.#name !== "string") this.#name = this.#name(this.position);
    return this.#name;
  }

  serializedInputs(): Stretches {
    return new Stretches(this, "Node", INPUT);
  }

  serializedAttrs(): Stretches {
    return new Stretches(this, "Node", ATTR);
  }

  /** As written: "name", "name:1", "^name", and in a function "name:output:0". */
  get inputs(): readonly string[] {
    // Unlike a list that was added to, its copy has no spare room.
    this.#inputs ??= stringsAt(this.bytes, this.serializedInputs()).slice();
    return this.#inputs;
  }

  get device(): string {
    return stringsAt(this.bytes, new Stretches(this, "Node", DEVICE)).at(-1) ?? "";
  }

  /** Every attribute, with its value still serialized. Kept, they would be ten times the file. */
  readAttrs(): Message<"AttrEntry">[] {
    const attrs: Message<"AttrEntry">[] = [];
    const each = this.serializedAttrs();
    while (each.next())
      attrs.push(decode("AttrEntry", this.bytes.subarray(each.start, each.end), this.path));
    return attrs;
  }

  attrBytes(name: string): Uint8Array | undefined {
    let value: Uint8Array | undefined;
    const each = this.serializedAttrs();
    while (each.next())
      value = valueNamed(this.bytes, each.start, each.end, name, this.path) ?? value;
    return value;
  }

  attr(name: string): AttrValue | undefined {
    const value = this.attrBytes(name);
    return value && decode("AttrValue", value, this.path);
  }
}

/** The nodes of a graph or of one function's body. */
export class NodeSet {
  readonly #holder: Holder;
  /** By position, those that have been asked for. */
  #made: GraphNode[] = [];
  #isAllMade = false;
  #index: NodeIndex | undefined;

  constructor(bytes: Uint8Array, path: string, functionName?: string) {
    this.#holder = { bytes, start: 0, end: bytes.length, path, functionName };
  }

  get #indexed(): NodeIndex {
    if (!this.#index) {
      const kind = this.#holder.functionName === undefined ? "GraphDef" : "Function";
      this.#index = new NodeIndex(this.#holder, kind);
      this.#made = new Array(this.#index.size);
    }
    return this.#index;
  }

  get size(): number {
    return this.#indexed.size;
  }

  get nodes(): readonly GraphNode[] {
    if (!this.#isAllMade) {
      const index = this.#indexed;
      let everyName: ((position: number) => string) | undefined;
      const nameOf = (position: number) => {
        everyName ??= index.everyName();
        return everyName(position);
      };
      for (let at = 0; at < index.size; at++) this.#nodeAt(at, nameOf);
      this.#isAllMade = true;
    }
    return this.#made;
  }

  /** Of the node whose name lies in this stretch of `bytes`, or -1. */
  positionOf(bytes: Uint8Array, start: number, end: number): number {
    return this.#indexed.findBytes(bytes, start, end);
  }

  node(name: string): GraphNode | undefined {
    const at = this.#indexed.find(name);
    return at < 0 ? undefined : this.#nodeAt(at, name);
  }

  /** As filtering `nodes` would give, but no object is made for the rest. */
  withOp(ops: readonly string[]): GraphNode[] {
    const index = this.#indexed;
    return index.withOp(ops).map((at) => this.#made[at] ?? this.#nodeAt(at, index.nameOf(at)));
  }

  /** For a graph, what follows the nodes that it starts with. Writers put all of them first. */
  afterLeadingNodes(): Uint8Array {
    const { bytes } = this.#holder;
    const index = this.#indexed;
    let end = 0;
    for (let at = 0; at < index.size && bytes[end] === NODE_TAG; at++) end = index.endOf(at);
    return bytes.subarray(end);
  }

  hasNameStarting(text: string): boolean {
    return this.#indexed.hasNameStarting(text);
  }

  #nodeAt(at: number, name: NameSource): GraphNode {
    this.#made[at] ??= new GraphNode(name, at, this.#indexed, this.#holder);
    return this.#made[at];
  }
}

export interface GraphFunction {
  name: string;
  arguments: string[];
  /** For each output, in order, the tensor of the body that it returns. */
  returns: string[];
  /** Nodes of the body that run although no output needs them. */
  controlReturns: string[];
  body: NodeSet;
}

export interface Graph {
  body: NodeSet;
  functions: Map<string, GraphFunction>;
  producer: number;
  minConsumer: number;
  badConsumers: number[];
}

function toFunction(bytes: Uint8Array, path: string): GraphFunction {
  const message = decode("Function", bytes, path, "node_def");
  const returned = new Map(message.ret.map(({ key, value }) => [key, value]));
  const name = message.signature?.name ?? "";
  return {
    name,
    arguments: message.signature?.input_arg.map(({ name }) => name) ?? [],
    returns: message.signature?.output_arg.map(({ name }) => returned.get(name) ?? "") ?? [],
    controlReturns: message.control_ret.map(({ value }) => value),
    body: new NodeSet(bytes, path, name),
  };
}

export function parseGraph(bytes: Uint8Array, path: string): Graph {
  const body = new NodeSet(bytes, path);
  const { library, version, versions } = decode("GraphDef", body.afterLeadingNodes(), path, "node");
  const functions = (library?.function ?? []).map((each) => toFunction(each, path));
  return {
    body,
    functions: new Map(functions.map((each) => [each.name, each])),
    producer: versions?.producer ?? version,
    minConsumer: versions?.min_consumer ?? 0,
    badConsumers: versions?.bad_consumers ?? [],
  };
}

export interface Edge {
  node: string;
  /** Within a function, this counts only inside the named output. */
  output: number;
  control: boolean;
}

export function parseEdge(input: string): Edge {
  if (input.startsWith("^")) return { node: input.slice(1), output: 0, control: true };
  const colon = input.indexOf(":");
  if (colon < 0) return { node: input, output: 0, control: false };
  const output = Number(input.slice(input.lastIndexOf(":") + 1)) || 0;
  return { node: input.slice(0, colon), output, control: false };
}
