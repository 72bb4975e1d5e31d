// What a graph asks of a runtime that not every release can give.
import { append, groupBy, remembered, unique } from "../../base/collections.js";
import { compareBytes } from "../../base/names.js";
import { decode } from "../../codecs/protobuf/decode.js";
import { dataInputs } from "../calls.js";
import type { Graph, GraphNode } from "../reading/graph-def.js";
import type { MetaGraph } from "../reading/meta-graph.js";
import type { OpHistory } from "./history.js";
import { Usage } from "./usage.js";

export interface Demand {
  /** The op, an attribute, its value, a default for one left out, a number of inputs, or an old op. */
  kind: "op" | "attr" | "value" | "default" | "inputs" | "deprecated";
  op: string;
  attr?: string;
  /** A DataType's number, a string, or the number of inputs. */
  value?: number | string;
  /** The attribute holds its default at these nodes, so dropping it changes nothing. */
  atDefault?: boolean;
  nodes: GraphNode[];
  /** The releases that lack it. Except for kind "op", they all have the op. */
  lackedBy: readonly string[];
}

export interface Survey {
  metaGraph: MetaGraph;
  history: OpHistory;
  /** Every op of the graph and its functions, in order of first use. Calls of functions are not ops. */
  nodesByOp: Map<string, GraphNode[]>;
  demands: Demand[];
  usage: Usage;
  /** A TF2 SavedModel, which Python rebuilds from its functions instead of importing its graph. */
  hasObjects: boolean;
  /** Whether the file defines its ops, which lets Python drop attributes that are at their default. */
  definesOps: boolean;
}

/** Writers differ in how they encode one value, so unequal bytes are decoded before they are believed. */
function sameAttrValue(a: Uint8Array, b: Uint8Array, path: string): boolean {
  const spelled = (bytes: Uint8Array) => JSON.stringify(decode("AttrValue", bytes, path));
  return compareBytes(a, b) === 0 || spelled(a) === spelled(b);
}

function restrictedValues(node: GraphNode, attr: string): (number | string)[] {
  const value = node.attr(attr);
  if (value?.s.length) return [new TextDecoder().decode(value.s)];
  return value?.type ? [value.type] : (value?.list?.type ?? []);
}

/** Each node goes under all its keys. Mostly all have the same, and their list is then not copied. */
function groupNodes<Key>(
  nodes: GraphNode[],
  keysOf: (node: GraphNode) => Key[],
): Map<Key, GraphNode[]> {
  const usual = nodes[0] ? keysOf(nodes[0]) : [];
  const isUsual = (node: GraphNode) => {
    const keys = keysOf(node);
    return keys.length === usual.length && keys.every((key, at) => key === usual[at]);
  };
  if (nodes.every(isUsual)) return new Map(usual.map((key) => [key, nodes]));
  const groups = new Map<Key, GraphNode[]>();
  for (const node of nodes) for (const key of unique(keysOf(node))) append(groups, key, node);
  return groups;
}

function attrDemands(
  op: string,
  nodes: GraphNode[],
  history: OpHistory,
  writerDefault: WriterDefault,
) {
  const having = history.releasesWithOp(op);
  const lacking = (attr: string) => history.except(having, history.releasesWithAttr(op, attr));
  const matters = remembered(
    (attr: string) =>
      attr[0] !== "_" && (lacking(attr).length > 0 || history.hasChangingValues(op, attr)),
  );
  const attrsOf = (node: GraphNode) =>
    node
      .readAttrs()
      .map(({ key }) => key)
      .filter(matters);
  const demands: Demand[] = [];
  for (const [attr, holders] of groupNodes(nodes, attrsOf)) {
    const lackedBy = lacking(attr);
    if (lackedBy.length > 0) {
      const usual = writerDefault(op, attr) ?? history.attrDefault(op, attr);
      const groups = groupBy(holders, (node) => {
        const held = node.attrBytes(attr);
        return !!usual && !!held && sameAttrValue(held, usual, node.path);
      });
      for (const [atDefault, group] of groups) {
        demands.push({ kind: "attr", op, attr, atDefault, nodes: group, lackedBy });
      }
    }
    if (!history.hasChangingValues(op, attr)) continue;
    const nodesByValue = groupNodes(holders, (node) => restrictedValues(node, attr));
    for (const [value, group] of nodesByValue) {
      const refusing = having.filter((release) => !history.allowsValue(op, attr, value, release));
      demands.push({ kind: "value", op, attr, value, nodes: group, lackedBy: refusing });
    }
  }
  for (const attr of history.attrsOf(op)) {
    const lackedBy = history.releasesRequiring(op, attr);
    const without = lackedBy.length > 0 ? nodes.filter((node) => !node.attr(attr)) : [];
    if (without.length > 0) demands.push({ kind: "default", op, attr, nodes: without, lackedBy });
  }
  return demands;
}

function inputDemands(op: string, nodes: GraphNode[], history: OpHistory): Demand[] {
  if (!history.hasChangingInputs(op)) return [];
  const byCount = groupBy(nodes, (node) => dataInputs(node).length);
  return Array.from(byCount, ([value, group]) => {
    const lackedBy = history.releasesRefusingInputs(op, value);
    return { kind: "inputs", op, value, nodes: group, lackedBy };
  });
}

type WriterDefault = (op: string, attr: string) => Uint8Array | undefined;

function nodesByOpOf(graph: Graph): Map<string, GraphNode[]> {
  const bodies = [graph, ...graph.functions.values()].map(({ body }) => body);
  // Lists that grow as they are filled would leave twice their size in garbage.
  const counts = new Map<string, number>();
  for (const body of bodies)
    for (const { op } of body.nodes) counts.set(op, (counts.get(op) ?? 0) + 1);
  for (const name of graph.functions.keys()) counts.delete(name);
  const lists = new Map(
    Array.from(counts, ([op, count]) => [op, { nodes: new Array<GraphNode>(count), filled: 0 }]),
  );
  for (const body of bodies) {
    for (const node of body.nodes) {
      const list = lists.get(node.op);
      if (list) list.nodes[list.filled++] = node;
    }
  }
  return new Map(Array.from(lists, ([op, { nodes }]) => [op, nodes]));
}

export function surveyGraph(metaGraph: MetaGraph, history: OpHistory): Survey {
  const { graph } = metaGraph;
  const nodesByOp = nodesByOpOf(graph);
  const writerOps = new Map(metaGraph.writerOps().map((each) => [each.name, each]));
  const writerDefault: WriterDefault = (op, attr) => {
    const value = writerOps.get(op)?.attr.find(({ name }) => name === attr)?.default_value;
    return value?.length ? value : undefined;
  };
  const demands = [...nodesByOp].flatMap(([op, nodes]): Demand[] => {
    const lacking = history.except(history.releases, history.releasesWithOp(op));
    const refusing = history.releases.filter(
      (release) => graph.producer >= (history.deprecatedFrom(op, release) ?? Number.NaN),
    );
    const isCore = lacking.length < history.releases.length;
    return [
      { kind: "op", op, nodes, lackedBy: lacking },
      { kind: "deprecated", op, nodes, lackedBy: refusing },
      ...inputDemands(op, nodes, history),
      ...(isCore ? attrDemands(op, nodes, history, writerDefault) : []),
    ];
  });
  return {
    metaGraph,
    history,
    nodesByOp,
    demands: demands.filter(({ lackedBy }) => lackedBy.length > 0),
    usage: new Usage(metaGraph),
    hasObjects: graph.functions.size > 0 && metaGraph.savedObjects().length > 0,
    definesOps: writerOps.size > 0,
  };
}
