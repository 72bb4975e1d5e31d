// One side of a graph diff, with what the matching asks of it worked out once.
import { remembered } from "../../base/collections.js";
import { isDigit } from "../../base/names.js";
import type { Flow, FlowEdge, FlowNode, Purpose } from "../../model/flow.js";
import { Readers } from "./readers.js";

export interface Vertex {
  node: FlowNode;
  /** 0 in the old flow, and 1 in the new. */
  side: 0 | 1;
  /** Its place in the flow. */
  at: number;
  /** When it is matched, and its place among the nodes that are matched then. */
  round: number;
  turn: number;
  inputs: Vertex[];
  /** Its whole side, for `readersOf`. */
  among: { all: Vertex[]; readers: Readers };
  /** It depends on a request, and not on parameters alone. */
  isLive: boolean;
  /** Some node takes a tensor from it, and does not just wait for it. */
  isUsed: boolean;
  /** A hash of its op and attributes. */
  label: number;
  /** Hashes of its op, its name and its name's stem. */
  op: number;
  name: number;
  stem: number;
  /** The same node on the other side. */
  partner: Vertex | undefined;
}

/** The model comes first, as gradients read all of it. Initializers come last, as slots have them. */
export const ROUNDS = new Map<Purpose, number>([
  ["model", 0],
  ["gradient", 1],
  ["optimizer", 1],
  ["initializer", 2],
  ["saver", 2],
]);

/** 52 bits: enough for a million nodes, and few enough that a sum of two is exact. */
export function mix(hash: number, value: number): number {
  const low = Math.imul((hash >>> 0) ^ (value >>> 0), 0x9e3779b1) + 0x7f4a7c15;
  const high = Math.imul((hash / 2 ** 32) ^ (value / 2 ** 32) ^ (low >>> 13), 0x85ebca6b);
  return (high >>> 12) * 2 ** 32 + ((low ^ (high >>> 7) ^ (low >>> 16)) >>> 0);
}

/** For things that have no order. */
export function addHashes(a: number, b: number): number {
  return a + b < 2 ** 52 ? a + b : a + b - 2 ** 52;
}

const UNDERSCORE = 0x5f;
const SLASH = 0x2f;

/** Where the numbers that start here end, as in "_1_2". */
function endOfNumbers(text: string, start: number): number {
  let at = start;
  while (
    at + 1 < text.length &&
    text.charCodeAt(at) === UNDERSCORE &&
    isDigit(text.charCodeAt(at + 1))
  ) {
    do at++;
    while (at < text.length && isDigit(text.charCodeAt(at)));
  }
  return at;
}

function step(hash: number, code: number): number {
  const product = Math.imul(hash ^ code, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/**
 * Of a text and of `stemOf` it, without the cost of that string. Each has 31 bits, which an object
 * holds in place. Names that collide are still told apart by their context.
 */
function hashesOf(text: string): { whole: number; stem: number } {
  let whole = 0x811c9dc5 | 0;
  let stem = whole;
  for (let at = 0, numbersEnd = 0, isLeftOut = false; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (at >= numbersEnd) {
      numbersEnd = code === UNDERSCORE ? endOfNumbers(text, at) : at;
      isLeftOut =
        numbersEnd > at && (numbersEnd === text.length || text.charCodeAt(numbersEnd) === SLASH);
    }
    whole = step(whole, code);
    if (!isLeftOut) stem = step(stem, code);
  }
  return { whole: whole >>> 1, stem: stem >>> 1 };
}

const hashOfText = (text: string) => hashesOf(text).whole;

function hashOfAttrs(attrs: FlowNode["attrs"]): number {
  let sum = 0;
  for (const [name, value] of attrs)
    sum = addHashes(sum, mix(hashOfText(name), mix(1, hashOfText(value))));
  return sum;
}

/** A name without the numbers that TensorFlow and Keras add to keep names apart. */
export const stemOf = (name: string) => name.replace(/(?:_\d+)+(?=\/|$)/g, "");

const NO_VERTICES: Vertex[] = [];

/** Each node that reads it, and as which input; -1 for a wait. */
export function readersOf({ at, among }: Vertex): { vertex: Vertex; slot: number }[] {
  const { starts, places, slots } = among.readers;
  const found = [];
  for (let reading = starts[at] as number; reading < (starts[at + 1] as number); reading++) {
    const vertex = among.all[places[reading] as number] as Vertex;
    found.push({ vertex, slot: slots[reading] as number });
  }
  return found;
}

function connect(vertex: Vertex): void {
  const { inputs, isParameter } = vertex.node;
  let isLive = inputs.length === 0;
  if (inputs.length > 0) vertex.inputs = new Array(inputs.length);
  for (let slot = 0; slot < inputs.length; slot++) {
    const { node, output } = inputs[slot] as FlowEdge;
    const input = vertex.among.all[node.at] as Vertex;
    input.isUsed ||= output !== -1;
    vertex.inputs[slot] = input;
    isLive ||= input.isLive;
  }
  vertex.isLive = isLive && !isParameter;
}

export function sideOf(flow: Flow, side: 0 | 1): Vertex[] {
  // Nodes that are set up alike share their attributes.
  const attrsHash = remembered((attrs: FlowNode["attrs"]) => hashOfAttrs(attrs) >>> 1);
  // Mixed once more, or it would cancel out a name that is spelled the same.
  const opHash = remembered((op: string) => step(hashOfText(op), 1) >>> 1);
  const among = { all: NO_VERTICES, readers: new Readers(flow) };
  among.all = flow.map((node, at): Vertex => {
    const op = opHash(node.op);
    const { whole: name, stem } = hashesOf(node.name);
    return {
      node,
      side,
      at,
      round: ROUNDS.get(node.purpose) as number,
      turn: 0,
      inputs: NO_VERTICES,
      among,
      isLive: false,
      isUsed: false,
      label: step(op, attrsHash(node.attrs)) >>> 1,
      op,
      name,
      stem,
      partner: undefined,
    };
  });
  among.all.forEach(connect);
  return among.all;
}
