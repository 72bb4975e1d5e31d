// What a graph's Saver asks for.

import { sourceOf, topFrame } from "../../graph/frames.js";
import type { Graph } from "../../graph/reading/graph-def.js";
import type { MetaGraph } from "../../graph/reading/meta-graph.js";
import { predates } from "../../graph/release.js";
import type { RestorePlan } from "../../graph/restore-plan.js";
import { isVariableOp, toVariable } from "../../graph/variables.js";
import type { Wanted } from "../../model/comparison.js";
import type { SaverExpectation } from "./index.js";

const LOOKUP_OPS = ["Gather", "GatherV2", "ResourceGather"];

function lookedUpVariables(graph: Graph): Set<string> {
  const frame = topFrame(graph);
  const tables = graph.body
    .withOp(LOOKUP_OPS)
    .flatMap((node) => sourceOf(frame, node.inputs[0])?.node ?? []);
  return new Set(tables.filter(({ op }) => isVariableOp(op)).map((node) => toVariable(node).name));
}

function isPlainSaver(meta: MetaGraph, { requests }: RestorePlan): boolean {
  const globals = meta.collection("variables")?.bytes_list?.value.length ?? requests.length;
  return (
    requests.length === globals &&
    requests.every(({ key, variable, extents }) => !extents && key === variable?.node.name)
  );
}

/** A Scaffold adds this check to each graph that it manages. */
const isManaged = ({ body }: Graph) => body.hasNameStarting("report_uninitialized_resources");

export function saverOfGraph(meta: MetaGraph, plan: RestorePlan): SaverExpectation {
  const embeddings = lookedUpVariables(meta.graph);
  const wanted = plan.requests.map(
    ({ key, dtype, shape, shapeRule, variable, extents }): Wanted => {
      const name = extents ? variable?.name.replace(/\/part_\d+(?=\/|$)/, "") : variable?.name;
      return {
        key,
        dtype,
        shape,
        shapeRule,
        variable: name,
        order: variable?.node.position,
        slices: extents ? [extents] : [],
        isEmbedding: embeddings.has(name ?? ""),
      };
    },
  );
  return {
    kind: "saver",
    path: meta.path,
    wanted,
    graph: {
      saver: plan.saver,
      // `tf.compat.v1` came with 1.13.
      tf1: predates(meta, 13) ? "tf" : "tf.compat.v1",
      plainSaver: isPlainSaver(meta, plan),
      managed: isManaged(meta.graph),
      ignoresDtypes: predates(meta, 11),
    },
    notes: plan.note ? [plan.note] : [],
    notChecked: plan.opaqueOps.map(
      (op) => `The keys of ${op}, which the graph computes as it runs.`,
    ),
  };
}
