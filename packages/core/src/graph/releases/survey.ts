// What a graph asks of a runtime that not every release can give.
import { append, groupBy, remembered } from "../../base/collections.js";
import { compareBytes } from "../../base/names.js";
import { decode } from "../../codecs/protobuf/decode.js";
import { dataInputs } from "../calls.js";
import type { GraphNode } from "../reading/graph-def.js";
import type { MetaGraph } from "../reading/meta-graph.js";
import type { OpHistory } from "./history.js";
import { type Site, Usage } from "./usage.js";

export interface Demand {
  /** The op, an attribute, its value, a default for one left out, a number of inputs, or an old op. */
  kind: "op" | "attr" | "value" | "default" | "inputs" | "deprecated";
  op: string;
  attr?: string;
  /** A DataType's number, a string, or the number of inputs. */
  value?: number | string;
  /** The attribute holds its default at these sites, so dropping it changes nothing. */
  atDefault?: boolean;
  sites: Site[];
  /** The releases that lack it. Except for kind "op", they all have the op. */
  lackedBy: readonly string[];
}

export interface Survey {
  metaGraph: MetaGraph;
  history: OpHistory;
  /** Every op of the graph and its functions, in order of first use. Calls of functions are not ops. */
  sitesByOp: Map<string, Site[]>;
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

function attrDemands(op: string, sites: Site[], history: OpHistory, writerDefault: WriterDefault) {
  const having = history.releasesWithOp(op);
  const lacking = (attr: string) => history.except(having, history.releasesWithAttr(op, attr));
  const matters = remembered(
    (attr: string) =>
      attr[0] !== "_" && (lacking(attr).length > 0 || history.hasChangingValues(op, attr)),
  );
  const sitesByAttr = new Map<string, Site[]>();
  for (const site of sites) {
    for (const { key } of site.node.readAttrs()) if (matters(key)) append(sitesByAttr, key, site);
  }
  const demands: Demand[] = [];
  for (const [attr, holders] of sitesByAttr) {
    const lackedBy = lacking(attr);
    if (lackedBy.length > 0) {
      const usual = writerDefault(op, attr) ?? history.attrDefault(op, attr);
      const groups = new Map<boolean, Site[]>();
      for (const site of holders) {
        const held = site.node.attrBytes(attr);
        append(groups, !!usual && !!held && sameAttrValue(held, usual, site.node.path), site);
      }
      for (const [atDefault, group] of groups) {
        demands.push({ kind: "attr", op, attr, atDefault, sites: group, lackedBy });
      }
    }
    if (!history.hasChangingValues(op, attr)) continue;
    const sitesByValue = new Map<number | string, Site[]>();
    for (const site of holders) {
      for (const value of restrictedValues(site.node, attr)) append(sitesByValue, value, site);
    }
    for (const [value, group] of sitesByValue) {
      const refusing = having.filter((release) => !history.allowsValue(op, attr, value, release));
      demands.push({ kind: "value", op, attr, value, sites: group, lackedBy: refusing });
    }
  }
  for (const attr of history.attrsOf(op)) {
    const lackedBy = history.releasesRequiring(op, attr);
    const without = lackedBy.length > 0 ? sites.filter(({ node }) => !node.attr(attr)) : [];
    if (without.length > 0) demands.push({ kind: "default", op, attr, sites: without, lackedBy });
  }
  return demands;
}

function inputDemands(op: string, sites: Site[], history: OpHistory): Demand[] {
  if (!history.hasChangingInputs(op)) return [];
  const byCount = groupBy(sites, ({ node }) => dataInputs(node).length);
  return Array.from(byCount, ([value, group]) => {
    const lackedBy = history.releasesRefusingInputs(op, value);
    return { kind: "inputs", op, value, sites: group, lackedBy };
  });
}

type WriterDefault = (op: string, attr: string) => Uint8Array | undefined;

export function surveyGraph(metaGraph: MetaGraph, history: OpHistory): Survey {
  const { graph } = metaGraph;
  const sitesByOp = new Map<string, Site[]>();
  for (const { name, body } of [
    { name: undefined, body: graph.body },
    ...graph.functions.values(),
  ]) {
    for (const node of body.nodes) {
      if (!graph.functions.has(node.op)) append(sitesByOp, node.op, { node, functionName: name });
    }
  }
  const writerOps = new Map(metaGraph.writerOps().map((each) => [each.name, each]));
  const writerDefault: WriterDefault = (op, attr) => {
    const value = writerOps.get(op)?.attr.find(({ name }) => name === attr)?.default_value;
    return value?.length ? value : undefined;
  };
  const demands = [...sitesByOp].flatMap(([op, sites]): Demand[] => {
    const lacking = history.except(history.releases, history.releasesWithOp(op));
    const refusing = history.releases.filter(
      (release) => graph.producer >= (history.deprecatedFrom(op, release) ?? Number.NaN),
    );
    const isCore = lacking.length < history.releases.length;
    return [
      { kind: "op", op, sites, lackedBy: lacking },
      { kind: "deprecated", op, sites, lackedBy: refusing },
      ...inputDemands(op, sites, history),
      ...(isCore ? attrDemands(op, sites, history, writerDefault) : []),
    ];
  });
  return {
    metaGraph,
    history,
    sitesByOp,
    demands: demands.filter(({ lackedBy }) => lackedBy.length > 0),
    usage: new Usage(metaGraph),
    hasObjects: graph.functions.size > 0 && metaGraph.savedObjects().length > 0,
    definesOps: writerOps.size > 0,
  };
}
