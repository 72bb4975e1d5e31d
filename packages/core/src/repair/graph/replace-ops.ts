// The first pass over a graph: ops that the release lacks give way to older ones.
import { append } from "../../base/collections.js";
import { counted } from "../../base/wording.js";
import { decode } from "../../codecs/protobuf/decode.js";
import { encode, setStrings } from "../../codecs/protobuf/message-editor.js";
import { dataInputs } from "../../graph/calls.js";
import { type GraphNode, parseEdge } from "../../graph/reading/graph-def.js";
import { Kernels } from "../../graph/releases/kernels.js";
import { NORM_EXTRAS } from "./batch-norm.js";
import { attrEntries, NodeBuilder } from "./builder.js";
import type { Body, GraphEdit } from "./edit.js";
import { fallsShort } from "./falls-short.js";
import { changeAt, type Repair } from "./repair.js";
import { isReplaceable } from "./replaceable.js";
import { replacements } from "./replacements.js";
import type { Outputs, Replacement } from "./rule.js";

/** Every tensor that the body's nodes read, and those that leave it, by the node that makes it. */
function usesByNode(edit: GraphEdit, { nodes, functionName }: Body, fetched: readonly string[]) {
  const returned = edit.meta.graph.functions.get(functionName ?? "")?.returns;
  const uses = new Map<string, { tensor: string; reader?: GraphNode }[]>();
  for (const tensor of returned ?? fetched) append(uses, parseEdge(tensor).node, { tensor });
  for (const reader of nodes.nodes) {
    for (const tensor of dataInputs(reader))
      append(uses, parseEdge(tensor).node, { tensor, reader });
  }
  return uses;
}

function isAmong(tensor: string, outputs: Outputs, inFunction: boolean): boolean {
  if (!inFunction) return outputs.has(parseEdge(tensor).output);
  return [...outputs.values()].includes(tensor.split(":")[1] ?? "");
}

function applyReplacement(
  edit: GraphEdit,
  node: GraphNode,
  replacement: Replacement,
  { types }: Repair,
): void {
  const { op, keeps, adds = {}, lost } = replacement;
  // Shapes are listed for each output, and the other hints are for an op that is gone.
  const isKept = (name: string) =>
    name === "_output_shapes" ? !lost : name.startsWith("_") || keeps.includes(name);
  setStrings(edit.node(node), "op", [op]);
  edit.removeAttrs(node, (name) => !isKept(name));
  // A default of the old op need not be one of the new op.
  const defaults = keeps.flatMap((key) => {
    const value = node.attr(key) ? undefined : types.attrBytes(node, key);
    return value ? { key, value } : [];
  });
  for (const entry of [...defaults, ...attrEntries(adds)])
    edit.node(node).append("attr", encode("AttrEntry", entry));
}

/** Rewires a body to its replaced nodes, whose outputs may have new names. */
function rewire(
  edit: GraphEdit,
  body: Body,
  replaced: Map<string, Replacement>,
  added: Uint8Array[],
  { written }: Repair,
) {
  const current = (tensor: string) => {
    const { node } = parseEdge(tensor);
    const outputs = body.functionName === undefined ? undefined : replaced.get(node)?.outputs;
    const output = outputs?.get(tensor.slice(node.length + 1));
    return output ? `${node}:${output}` : tensor;
  };
  for (const node of body.nodes.nodes) {
    const own = replaced.get(node.name)?.inputs;
    const controls = node.inputs.filter((input) => input.startsWith("^"));
    const inputs = (own ? [...own, ...controls] : node.inputs).map(current);
    const isRewired = inputs.join() !== node.inputs.join();
    if (isRewired) setStrings(edit.node(node), "input", inputs);
    if (isRewired || replaced.has(node.name)) append(written, body.functionName, node.name);
  }
  for (const bytes of added) {
    const node = decode("Node", bytes, edit.meta.path);
    append(written, body.functionName, node.name);
    body.editor.append(body.field, encode("Node", { ...node, input: node.input.map(current) }));
  }
  const before = edit.meta.graph.functions.get(body.functionName ?? "")?.returns ?? [];
  if (before.every((tensor) => current(tensor) === tensor)) return;
  body.editor.remove("ret", () => true);
  for (const [at, key] of edit.names.outputs.get(body.functionName)?.entries() ?? []) {
    body.editor.append("ret", encode("StringEntry", { key, value: current(before[at] ?? "") }));
  }
}

export function replaceOps(edit: GraphEdit, repair: Repair): void {
  const { history, types, release, options } = repair;
  const kernels = new Kernels(edit.meta, history, release);
  const caveats = new Map<string, string[]>();
  for (const body of edit.bodies.filter(({ nodes }) =>
    nodes.nodes.some(({ op }) => isReplaceable(op)),
  )) {
    const { functionName } = body;
    // Only the few ops that lose an output ask who reads it.
    let uses: ReturnType<typeof usesByNode> | undefined;
    const replaced = new Map<string, Replacement>();
    const added: Uint8Array[] = [];
    for (const node of body.nodes.nodes) {
      if (!isReplaceable(node.op)) continue;
      const usesOf = (outputs: Outputs | undefined) => {
        if (!outputs) return [];
        uses ??= usesByNode(edit, body, repair.needed);
        return (uses.get(node.name) ?? []).filter(({ tensor }) =>
          isAmong(tensor, outputs, functionName !== undefined),
        );
      };
      const reads = (outputs: Outputs) => usesOf(outputs).length > 0;
      const isAbsent = !history.hasOp(node.op, release);
      if (!isAbsent && !fallsShort(kernels, node, body.nodes, () => reads(NORM_EXTRAS))) continue;
      const build = new NodeBuilder(node, body, types);
      const context = {
        node,
        attr: (name: string) => types.attr(node, name),
        body: body.nodes,
        functions: edit.names.outputs,
        build,
        kernels,
        reads,
        tile: options.tile ?? false,
      };
      const found = replacements[node.op](context);
      if (typeof found === "string") {
        const lack = isAbsent ? "is too new" : `works otherwise in ${release}`;
        repair.block(node, `${node.op} ${lack}, and ${found}`);
        continue;
      }
      for (const { tensor, reader } of usesOf(found.lost)) {
        const reason = `${node.op} is too new, and ${found.summary ?? found.op} has no equal of its output ${tensor}`;
        repair.block(reader ?? node, reason);
      }
      applyReplacement(edit, node, found, repair);
      replaced.set(node.name, found);
      added.push(...build.nodes);
      repair.changes.push(
        changeAt(node, "replace-op", `${node.op} to ${found.summary ?? found.op}`),
      );
      if (found.caveat) append(caveats, found.caveat, node.name);
    }
    rewire(edit, body, replaced, added, repair);
  }
  for (const [caveat, names] of caveats) {
    repair.warnings.push(`${caveat} (${counted(names.length, "node")}, such as ${names[0]})`);
  }
}
