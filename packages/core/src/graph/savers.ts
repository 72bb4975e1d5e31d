// The savers of a graph that has no saver_def to name one.
import { groupBy } from "../base/collections.js";
import { constantStrings } from "./constants.js";
import { type Placed, sourceOf, topFrame } from "./frames.js";
import type { Graph, GraphNode } from "./reading/graph-def.js";
import { ASSIGN_OPS, isRestoreOp, RESTORE_OPS, restoredValue } from "./restore-requests.js";

export interface Saver {
  /** Its scope: "save", "save_1". */
  name: string;
  /** Its restore ops and their assignments. */
  nodes: Placed[];
}

export function scopeOf(nodeName: string): string {
  return nodeName.slice(0, Math.max(nodeName.lastIndexOf("/"), 0)) || nodeName;
}

/** A saver is fed its path. A warm start has restore ops too, but with a real path written in. */
function isFedPath(node: GraphNode): boolean {
  return node.op !== "Const" || constantStrings(node)?.[0] === "model";
}

/** In the order they were built. A saver's restore ops are those that share one path input. */
export function saversOf(graph: Graph): Saver[] {
  const frame = topFrame(graph);
  const pathInput = (placed: Placed) => {
    const restore = isRestoreOp(placed.node.op) ? placed : restoredValue(placed);
    return restore && sourceOf(frame, restore.node.inputs[0])?.node;
  };
  const candidates = graph.body.withOp([...RESTORE_OPS, ...ASSIGN_OPS]);
  const groups = [
    ...groupBy(
      candidates.map((node) => ({ node, frame })),
      pathInput,
    ),
  ];
  const warmStart = (nodes: Placed[]) =>
    nodes.some(({ node }) => /checkpoint_initializer/.test(node.name));
  return groups.flatMap(([path, nodes]) =>
    path && (isFedPath(path) || (path.name.endsWith("/Const") && !warmStart(nodes)))
      ? [{ name: scopeOf(path.name), nodes }]
      : [],
  );
}
