// The last passes: a node that cannot stay goes, with all that follows from it, if nothing needs it.
import { append } from "../../base/collections.js";
import { counted } from "../../base/wording.js";
import { callsOf } from "../../graph/calls.js";
import {
  type Graph,
  type GraphNode,
  type NodeSet,
  parseEdge,
} from "../../graph/reading/graph-def.js";
import { refusal } from "../refusal.js";
import type { GraphEdit } from "./edit.js";
import { forgetNodes, initialValuesOf, makePlaceholder } from "./references.js";
import { changeAt, type Obstacle, type Repair } from "./repair.js";

/** An obstacle with the node that it is in, which may lie several calls deep. */
interface Cause extends Obstacle {
  place: string;
}

const MOST_NAMED = 3;

/** The nodes of the top level that cannot stay, for their own sake or that of a function. */
function blockedNodes(graph: Graph, { obstacles }: Repair): Map<GraphNode, Cause> {
  const callers = new Map<string, string[]>();
  for (const { name, body } of graph.functions.values()) {
    for (const node of body.nodes) {
      for (const { callee } of callsOf(node, graph)) append(callers, callee.name, name);
    }
  }
  const functions = new Map<string, Cause>();
  for (const tolerable of [false, true]) {
    for (const [name, inBody] of obstacles) {
      const [node, obstacle] = [...inBody].find(([, each]) => each.tolerable === tolerable) ?? [];
      if (name === undefined || !obstacle || functions.has(name)) continue;
      functions.set(name, { ...obstacle, place: `${node} in function ${name}` });
    }
    for (const [name, cause] of functions) {
      for (const caller of callers.get(name) ?? [])
        if (!functions.has(caller)) functions.set(caller, cause);
    }
  }
  const blocked = new Map<GraphNode, Cause>();
  for (const node of graph.body.nodes) {
    const own = obstacles.get(undefined)?.get(node.name);
    const causes = [
      ...(own ? [{ ...own, place: node.name }] : []),
      ...callsOf(node, graph).flatMap(({ callee }) => functions.get(callee.name) ?? []),
    ];
    const cause = causes.find(({ tolerable }) => !tolerable) ?? causes[0];
    if (cause) blocked.set(node, cause);
  }
  return blocked;
}

/** Every node reached from `starts` along `next`, with the cause of the start that led to it. */
function spread<Value>(starts: Map<GraphNode, Value>, next: (node: GraphNode) => GraphNode[]) {
  const reached = new Map(starts);
  for (const [node, value] of reached) {
    for (const each of next(node)) if (!reached.has(each)) reached.set(each, value);
  }
  return reached;
}

function refuse(path: string, release: string, causes: Cause[], advice: string): never {
  const distinct = [...new Map(causes.toReversed().map((each) => [each.reason, each])).values()];
  const named = distinct
    .reverse()
    .slice(0, MOST_NAMED)
    .map(({ place, reason }) => `node ${place}: ${reason}`);
  const more = causes.length - named.length;
  const list = [...named, ...(more > 0 ? [`and ${counted(more, "more node")}`] : [])].join("; ");
  throw refusal(path, `it cannot be rewritten for TensorFlow ${release}: ${list}${advice}`);
}

/** Which nodes of a body are needed by these, and which follow from those. */
function flowOf(body: NodeSet) {
  const producers = (tensors: readonly string[]) =>
    tensors.flatMap((tensor) => body.node(parseEdge(tensor).node) ?? []);
  const readers = new Map<GraphNode, GraphNode[]>();
  for (const node of body.nodes) {
    for (const producer of producers(node.inputs)) append(readers, producer, node);
  }
  return {
    producers,
    neededBy: (roots: readonly GraphNode[]) =>
      spread(new Map(roots.map((node) => [node, true])), (node) => producers(node.inputs)),
    readersOf: (node: GraphNode) => readers.get(node) ?? [],
  };
}

function recordDrops(gone: Map<GraphNode, Cause>, repair: Repair): void {
  for (const [node, { place, reason }] of gone) {
    const detail = place === node.name ? reason : `it depends on ${place}`;
    repair.obstacles.get(node.functionName)?.delete(node.name);
    repair.changes.push(changeAt(node, "drop-node", detail));
  }
}

/** A function runs what it returns, and in old releases every stateful node besides. */
export function dropFromFunctions(edit: GraphEdit, repair: Repair): void {
  const stateless = new Set(edit.meta.writerOps().flatMap((op) => (op.is_stateful ? [] : op.name)));
  for (const { functionName, nodes, editor, field } of edit.bodies) {
    const obstacles = repair.obstacles.get(functionName);
    const own = edit.meta.graph.functions.get(functionName ?? "");
    if (!obstacles || !own) continue;
    const { producers, neededBy, readersOf } = flowOf(nodes);
    const effects = nodes.nodes.filter(({ op }) => !stateless.has(op));
    const needed = neededBy([...producers([...own.returns, ...own.controlReturns]), ...effects]);
    const unneeded = new Map<GraphNode, Cause>();
    for (const node of nodes.nodes) {
      const obstacle = obstacles.get(node.name);
      if (obstacle && !needed.has(node)) unneeded.set(node, { ...obstacle, place: node.name });
    }
    const gone = spread(unneeded, readersOf);
    recordDrops(gone, repair);
    editor.remove(field, (at) => gone.has(nodes.nodes[at] as GraphNode));
  }
}

/** `knowsOutputs` is false where any node may be one that the user fetches. */
export function dropBlockedNodes(edit: GraphEdit, repair: Repair, knowsOutputs: boolean): void {
  const { graph, path } = edit.meta;
  const blocked = blockedNodes(graph, repair);
  if (blocked.size === 0) return;
  const { producers, neededBy, readersOf } = flowOf(graph.body);
  const needed = neededBy(knowsOutputs ? producers(repair.needed) : graph.body.nodes);
  const fatal = [...blocked].filter(([node, cause]) => needed.has(node) && !cause.tolerable);
  if (fatal.length > 0) {
    const advice = knowsOutputs ? "" : ". If no output needs that, name the outputs with --outputs";
    refuse(
      path,
      repair.release,
      fatal.map(([, cause]) => cause),
      advice,
    );
  }

  // Importing a graph in Python looks up each variable's initializer, so that must stay.
  const initialValues = initialValuesOf(edit.meta);
  const unneeded = new Map([...blocked].filter(([node]) => !needed.has(node)));
  const gone = spread(unneeded, (node) => (initialValues.has(node) ? [] : readersOf(node)));
  recordDrops(gone, repair);
  const uninitialized = [...initialValues].filter(([node]) => gone.has(node));
  const emptied = new Set(uninitialized.map(([node]) => node));
  const names = new Set(
    [...gone.keys()].filter((node) => !emptied.has(node)).map(({ name }) => name),
  );
  if (gone.size === 0) return;
  forgetNodes(edit, names, emptied, repair);
  for (const [node, variable] of uninitialized) makePlaceholder(edit, node, variable);
  if (emptied.size > 0) {
    repair.warnings.push(
      `${counted(emptied.size, "variable")}, such as ${uninitialized[0]?.[1].name}, can now be restored but not initialized afresh.`,
    );
  }
  edit.top.editor.remove("node", (at) => names.has(graph.body.nodes[at]?.name ?? ""));
}
