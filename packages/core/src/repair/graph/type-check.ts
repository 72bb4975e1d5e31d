// The last pass: each node that was written must be one that the release would import.
import { dtypeName } from "../../base/dtypes.js";
import { dataInputs } from "../../graph/calls.js";
import type { GraphNode, NodeSet } from "../../graph/reading/graph-def.js";
import type { MetaGraph } from "../../graph/reading/meta-graph.js";
import { refusal } from "../refusal.js";
import type { Repair } from "./repair.js";

function attrFault(node: GraphNode, { history, release, types }: Repair): string | undefined {
  const { op } = node;
  if (!history.hasOp(op, release)) return `${release} has no ${op}`;
  const known = history.attrsOf(op).filter((attr) => history.hasAttr(op, attr, release));
  const unknown = node.readAttrs().find(({ key }) => key[0] !== "_" && !known.includes(key));
  if (unknown) return `${release} does not know ${op}.${unknown.key}`;
  for (const attr of known) {
    const value = types.attr(node, attr);
    if (!value) return `${op}.${attr} has no value`;
    if (value.type && !history.allowsValue(op, attr, value.type, release)) {
      return `${release} does not take ${op} with ${attr}=${dtypeName(value.type)}`;
    }
  }
  return undefined;
}

/** A call of a function has no op to be checked against, but what it reads must still exist. */
function faultOf(node: GraphNode, body: NodeSet, repair: Repair): string | undefined {
  const wanted = repair.types.inputs(node);
  const inputs = dataInputs(node);
  if (wanted && wanted.length !== inputs.length) {
    return `${node.op} takes ${wanted.length} inputs, not ${inputs.length}`;
  }
  for (const [at, input] of inputs.entries()) {
    const [given, due] = [repair.types.typeOf(body, input), wanted?.[at]];
    if (given === "absent") return `its input ${input} does not exist`;
    if (given && due && given !== due) {
      return `its input ${input} is ${dtypeName(given)}, where ${node.op} takes ${dtypeName(due)}`;
    }
  }
  return wanted && attrFault(node, repair);
}

export function requireSoundNodes({ graph, path }: MetaGraph, repair: Repair): void {
  for (const [functionName, names] of repair.written) {
    const body = functionName === undefined ? graph.body : graph.functions.get(functionName)?.body;
    for (const node of names.flatMap((name) => body?.node(name) ?? [])) {
      const isBlocked = repair.obstacles.get(functionName)?.has(node.name);
      const fault = body && !isBlocked && faultOf(node, body, repair);
      if (!fault) continue;
      throw refusal(
        path,
        `it cannot be rewritten for TensorFlow ${repair.release}: node ${node.name}: ${fault}`,
      );
    }
  }
}
