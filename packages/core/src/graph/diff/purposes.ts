// Tells a training graph's model from what TensorFlow builds around it.
import { remembered } from "../../base/collections.js";
import type { Flow, FlowEdge, FlowNode, Purpose } from "../../model/flow.js";
import { isAssignOp } from "../restore-requests.js";

const SCOPES: [RegExp, Purpose][] = [
  [/(^|\/)(gradients(_\d+)?|gradient_tape)\//, "gradient"],
  [/(^|\/)save(_\d+)?\/|^saver_filename$|^report_uninitialized/, "saver"],
  [/\/Initializer\/|^init(_\d+)?$/, "initializer"],
];
const OPS: [RegExp, Purpose][] = [
  [/^(Resource)?(Sparse)?Apply[A-Z]/, "optimizer"],
  [/^(Save|Restore)(V2|Slices?)?$/, "saver"],
  [/^(VarIsInitializedOp|IsVariableInitialized)$/, "initializer"],
];

/** Of all that read a node, the one that comes last here says what the node is for. */
const RANKED: Purpose[] = ["saver", "initializer", "optimizer", "gradient", "model"];

function firstFitting(table: [RegExp, Purpose][], text: string): Purpose | undefined {
  for (let at = 0; at < table.length; at++) if (table[at]?.[0].test(text)) return table[at]?.[1];
  return undefined;
}

/** Certain to be left out, so what its attributes say is of no use. */
export const isOfPlainSaver = ({ name, op }: { name: string; op: string }) =>
  name.startsWith("save/") &&
  (op === "Const" || op.startsWith("Assign")) &&
  !name.includes("gradient");

const isAround = ({ node }: FlowEdge) => node.purpose !== "model";

function ownPurpose({ name, op, inputs }: FlowNode, byOp: (op: string) => Purpose | undefined) {
  const found = byOp(op) ?? firstFitting(SCOPES, name);
  if (found) return found;
  const source = inputs.find(isAround)?.node.purpose;
  if (isAssignOp(op) && name.endsWith("/Assign")) return source ?? "initializer";
  // Whatever is done with a gradient is part of the optimizer's step.
  return source === "gradient" ? "optimizer" : source;
}

/**
 * What only an optimizer or an initializer reads is theirs: slots, rates, first values. The loss is
 * read by gradients alone, and stays the model's. `readers` holds one rank for each node, or -1.
 */
function takeFromReaders(node: FlowNode, readers: Int8Array): void {
  const reader = readers[node.at] === -1 ? undefined : RANKED[readers[node.at] as number];
  if (node.purpose === "model" && reader && reader !== "gradient") node.purpose = reader;
  // Layers leave such constants behind as they are built.
  if (node.purpose === "model" && node.op === "Const" && !reader) node.purpose = "initializer";
  const own = RANKED.indexOf(node.purpose);
  for (let slot = 0; slot < node.inputs.length; slot++) {
    const { node: input, output } = node.inputs[slot] as FlowEdge;
    const rank = output < 0 && node.purpose !== "model" ? RANKED.indexOf("gradient") : own;
    if (rank > (readers[input.at] as number)) readers[input.at] = rank;
  }
}

/** Savers are left out: they spell the variables' names, in an order of their own, and add nothing. */
export function withPurposes(flow: Flow): Flow {
  const byOp = remembered((op: string) => firstFitting(OPS, op));
  flow.forEach((node) => {
    node.purpose = ownPurpose(node, byOp) ?? "model";
  });
  const readers = new Int8Array(flow.length).fill(-1);
  flow.toReversed().forEach((node) => void takeFromReaders(node, readers));
  const kept = flow.filter(({ purpose }) => purpose !== "saver");
  const isKept = ({ node }: FlowEdge) => node.purpose !== "saver";
  kept.forEach((node, at) => {
    node.at = at;
    if (!node.inputs.every(isKept)) node.inputs = node.inputs.filter(isKept);
  });
  return kept;
}
