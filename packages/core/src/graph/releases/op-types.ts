// The types of a node's inputs and outputs, from its op's definition and its attributes.
import { remembered, sumOf } from "../../base/collections.js";
import { REF_OFFSET } from "../../base/dtypes.js";
import { decode, toNumber } from "../../codecs/protobuf/decode.js";
import { type AttrValue, type GraphNode, type NodeSet, parseEdge } from "../reading/graph-def.js";
import type { OpHistory } from "./history.js";

/** A DataType's number; undefined where the node does not say. */
export type TensorType = number | undefined;

/** No real node has this many, and a damaged one must not be able to ask for memory. */
const MOST_TENSORS = 1_000_000;
const FEW_TENSORS = 8;

/** The tensors of one argument. Where they share a type, there is no list of them. */
interface Tensors {
  name: string;
  count: number;
  typeAt(index: number): TensorType;
}

export class OpTypes {
  /** By op, as "T 3 T*N>output:T": its inputs, then its named outputs. `T[]` is a list of types. */
  readonly #ops: ReadonlyMap<string, string>;
  readonly #history: OpHistory;
  /** A restore op has an output for each variable, and the reader of each one asks for its type. */
  readonly #manyOutputs = new WeakMap<GraphNode, Tensors[]>();

  constructor(ops: ReadonlyMap<string, string>, history: OpHistory) {
    this.#ops = ops;
    this.#history = history;
  }

  /** The attribute in its serialized form. Exporters may strip those that hold their default. */
  attrBytes(node: GraphNode, name: string): Uint8Array | undefined {
    return node.attrBytes(name) ?? this.#history.attrDefault(node.op, name);
  }

  attr(node: GraphNode, name: string): AttrValue | undefined {
    const bytes = this.attrBytes(node, name);
    return bytes && decode("AttrValue", bytes, node.path);
  }

  readonly #sides = remembered((op: string) =>
    this.#ops
      .get(op)
      ?.split(">")
      .map((side) => side.split(" ").filter(Boolean)),
  );

  #arguments(op: string, side: 0 | 1): readonly string[] | undefined {
    return this.#sides(op)?.[side];
  }

  #tensors(node: GraphNode, argument: string): Tensors {
    const colon = argument.indexOf(":");
    const name = argument.slice(0, Math.max(colon, 0));
    const [type = "", countAttr] = argument.slice(colon + 1).split("*");
    if (type.endsWith("[]")) {
      const types = this.attr(node, type.slice(0, -2))?.list?.type ?? [];
      return { name, count: types.length, typeAt: (index) => types[index] };
    }
    const stated = countAttr ? toNumber(this.attr(node, countAttr)?.i ?? 0) : 1;
    const each = Number(type) || this.attr(node, type)?.type;
    const count = Math.max(0, Math.min(stated, MOST_TENSORS));
    return { name, count, typeAt: () => each && each % REF_OFFSET };
  }

  /** Undefined for an op that is not TensorFlow's own. */
  inputs(node: GraphNode): TensorType[] | undefined {
    return this.#arguments(node.op, 0)?.flatMap((each) => {
      const { count, typeAt } = this.#tensors(node, each);
      return Array.from({ length: count }, (_, index) => typeAt(index));
    });
  }

  #outputs(node: GraphNode): Tensors[] | undefined {
    const outputs =
      this.#manyOutputs.get(node) ??
      this.#arguments(node.op, 1)?.map((each) => this.#tensors(node, each));
    if (outputs?.some(({ count }) => count > FEW_TENSORS)) this.#manyOutputs.set(node, outputs);
    return outputs;
  }

  /** Inside a function a tensor goes by this name, as in "node:output:0". */
  firstOutputName(op: string): string | undefined {
    return this.#arguments(op, 1)?.[0]?.split(":")[0];
  }

  /** Its place among all of its node's outputs. Inside a function, "node:name:1" counts within one. */
  outputIndex(body: NodeSet, tensor: string): number {
    const { node: name, output } = parseEdge(tensor);
    if (tensor.indexOf(":") === tensor.lastIndexOf(":")) return output;
    const [, outputName, index] = tensor.split(":");
    const node = index === undefined ? undefined : body.node(name);
    const outputs = (node && this.#outputs(node)) ?? [];
    const place = outputs.findIndex((each) => each.name === outputName);
    return output + sumOf(outputs.slice(0, Math.max(0, place)), ({ count }) => count);
  }

  /** "absent" where the node is there but has no such output. */
  typeOf(body: NodeSet, tensor: string): TensorType | "absent" {
    const edge = parseEdge(tensor);
    const node = body.node(edge.node);
    const outputs = node && this.#outputs(node);
    if (!outputs) return undefined;
    const parts = tensor.split(":");
    let place = edge.output;
    for (const { name, count, typeAt } of outputs) {
      if (parts.length >= 3 && name !== parts[1]) continue;
      if (place < count) return typeAt(place);
      place -= count;
    }
    return "absent";
  }
}

let definitions: ReadonlyMap<string, string> | undefined;

export async function loadOpTypes(history: OpHistory): Promise<OpTypes> {
  const data = await import("./data/op-types.json", { with: { type: "json" } });
  definitions ??= new Map(Object.entries(data.default.ops));
  return new OpTypes(definitions, history);
}
