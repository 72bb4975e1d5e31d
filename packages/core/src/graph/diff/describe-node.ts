// One of TensorFlow's nodes as the diff sees it: without what differs from one export to the next.
import { dtypeName } from "../../base/dtypes.js";
import { formatShape } from "../../base/wording.js";
import { toShape } from "../../codecs/protobuf/decode.js";
import type { FlowNode } from "../../model/flow.js";
import { namedFunctions } from "../calls.js";
import { constantTensor } from "../constants.js";
import type { GraphNode } from "../reading/graph-def.js";
import type { OpHistory } from "../releases/history.js";
import { isVariableOp, toVariable } from "../variables.js";
import { attrText, contentsHash, isShort, numbersIn, tensorText } from "./attr-text.js";
import { bySetup } from "./setups.js";

export interface Description
  extends Pick<FlowNode, "attrs" | "isParameter" | "sizes" | "contents" | "defaultOf"> {
  /** Whether an attribute names a function. */
  holdsFunctions?: boolean;
}

/** Labels, hints and counts that the inputs already show. `seed2` counts the graph's ops. */
const INCIDENTAL =
  /^(_.*|shared_name|container|debug_name|frame_name|metadata|token|seed2|N|Tin|Tout|Tcond|output_shapes|config|config_proto|executor_type|grad_[abxy])$/;

const isFrozenVariable = ({ name }: GraphNode) => name.endsWith("/resource");

function describeConstant(node: GraphNode): Description | undefined {
  const tensor = constantTensor(node);
  if (!tensor) return undefined;
  const [dtype, shape] = [dtypeName(tensor.dtype), toShape(tensor.tensor_shape) ?? []];
  const attrs = new Map([["dtype", dtype]]);
  // A frozen variable is a weight however small it is. One float alone is a setting, as a rate is.
  const isWeight = /float/.test(dtype) && (shape.length > 0 || isFrozenVariable(node));
  if (isWeight || !isShort(tensor)) {
    attrs.set("shape", formatShape(shape));
    const sizes = { of: "weight", values: shape } as const;
    return { attrs, isParameter: true, sizes, contents: contentsHash(tensor) };
  }
  attrs.set("value", tensorText(tensor));
  const sizes = /^int/.test(dtype) && ({ of: "tensor", values: numbersIn(tensor) } as const);
  return { attrs, isParameter: true, ...(sizes && { sizes }) };
}

function describeVariable(node: GraphNode): Description {
  const { dtype, shape } = toVariable(node);
  const attrs = new Map(Object.entries({ dtype, shape: formatShape(shape) }));
  return { attrs, isParameter: true, sizes: { of: "weight", values: shape ?? [] } };
}

/** A graph has thousands of nodes but only dozens of ways to set them up, so it reads each way once. */
export class NodeDescriber {
  readonly #history: OpHistory;
  readonly #defaults = new Map<string, Map<string, string>>();
  readonly #known = bySetup((node) => this.#read(node));

  constructor(history: OpHistory) {
    this.#history = history;
  }

  #defaultsOf({ op, path }: GraphNode): Map<string, string> {
    const known = this.#defaults.get(op);
    if (known) return known;
    const defaults = new Map<string, string>();
    for (const attr of this.#history.attrsOf(op)) {
      const value = this.#history.attrDefault(op, attr);
      if (value) defaults.set(attr, attrText(value, path));
    }
    this.#defaults.set(op, defaults);
    return defaults;
  }

  #read(node: GraphNode): Description {
    if (isVariableOp(node.op)) return describeVariable(node);
    const constant = describeConstant(node);
    if (constant) return constant;
    const defaults = this.#defaultsOf(node);
    const attrs = new Map<string, string>();
    for (const { key, value } of node.readAttrs()) {
      if (INCIDENTAL.test(key) || (key === "T" && /While$/.test(node.op))) continue;
      const text = attrText(value, node.path);
      if (text !== defaults.get(key)) attrs.set(key, text);
    }
    const holdsFunctions = namedFunctions(node).length > 0;
    return { attrs, isParameter: false, defaultOf: (attr) => defaults.get(attr), holdsFunctions };
  }

  describe(node: GraphNode): Description {
    // These two depend on more than their attributes: on a hint about the shape, and on the name.
    return node.op === "Variable" || (node.op === "Const" && isFrozenVariable(node))
      ? this.#read(node)
      : this.#known(node);
  }
}
