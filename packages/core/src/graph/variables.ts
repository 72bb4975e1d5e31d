import { dtypeName } from "../base/dtypes.js";
import { decodeName } from "../base/names.js";
import { toShape } from "../codecs/protobuf/decode.js";
import type { Graph, GraphNode } from "./reading/graph-def.js";

export interface GraphVariable {
  node: GraphNode;
  /** The name in TensorFlow's messages. */
  name: string;
  dtype: string;
  shape: number[] | null;
  resource: boolean;
}

const VARIABLE_OPS = ["VariableV2", "VarHandleOp", "Variable"];

export const isVariableOp = (op: string) => VARIABLE_OPS.includes(op);

function declaredShape(node: GraphNode): number[] | null {
  const shape = toShape(node.attr("shape")?.shape);
  // The oldest op writes a scalar and an unknown shape alike; only shape inference tells them apart.
  const inferred = node.op === "Variable" && shape?.length === 0 && node.attr("_output_shapes");
  return inferred ? toShape(inferred.list?.shape[0]) : shape;
}

export function variableName(node: GraphNode): string {
  const shared = node.op === "VarHandleOp" ? node.attr("shared_name")?.s : undefined;
  return shared?.length ? decodeName(shared) : node.name;
}

export function toVariable(node: GraphNode): GraphVariable {
  return {
    node,
    name: variableName(node),
    dtype: dtypeName(node.attr("dtype")?.type ?? 0),
    shape: declaredShape(node),
    resource: node.op === "VarHandleOp",
  };
}

/** In the order of their creation. */
export function variablesOf(graph: Graph): GraphVariable[] {
  return graph.body.withOp(VARIABLE_OPS).map(toVariable);
}
