// What old releases load and then fail to run, or run otherwise. No op list shows it; they were tried.

import { toShape } from "../../codecs/protobuf/decode.js";
import type { GraphNode, NodeSet } from "../reading/graph-def.js";
import type { MetaGraph } from "../reading/meta-graph.js";
import { stringAttr } from "../resource-ops.js";
import { statedShape } from "../shapes.js";
import { minorRelease, type OpHistory } from "./history.js";
import { compareReleases, inSpans } from "./spans.js";
import type { Survey } from "./survey.js";

/** The first release in which each holds. */
export const SINCE = {
  softmaxTakesAnyRank: "1.11",
  /** Before, it took the larger of x and alpha * x, which is the other one for an alpha above 1. */
  leakyReluSelects: "1.15",
  cpuNormalisesChannelsFirst: "2.1",
  /** Before, a fused batch normalisation that trained had to be given an empty mean and variance. */
  trainsWithMoments: "2.2",
} as const;

type Trait = keyof typeof SINCE;

export const SOFTMAX_OPS = ["Softmax", "LogSoftmax"];
const BATCH_NORM_OPS = ["FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"];
export const LAST_WITH_MATRICES_ONLY = "1.10";
/** Their optimiser copies a function's nodes into the graph without filling in defaults. */
const INLINES_WITHOUT_DEFAULTS = "1.9-1.13";

/** One release's kernels, beside those of the release that wrote a graph. */
export class Kernels {
  readonly #meta: MetaGraph;
  readonly #history: OpHistory;
  readonly #release: string;

  constructor(meta: MetaGraph, history: OpHistory, release: string) {
    this.#meta = meta;
    this.#history = history;
    this.#release = release;
  }

  /** Undefined for a graph that does not say who wrote it, as many frozen ones do not. */
  writerHas(trait: Trait): boolean | undefined {
    const writer = minorRelease(this.#meta.tensorflowVersion ?? "");
    if (writer) return compareReleases(writer, SINCE[trait]) >= 0;
    const { producer } = this.#meta.graph;
    return producer ? producer >= this.#history.facts(SINCE[trait]).graphVersion : undefined;
  }

  /** Whether the model may rely on something that the release lacks. */
  loses(trait: Trait): boolean {
    return compareReleases(this.#release, SINCE[trait]) < 0 && this.writerHas(trait) !== false;
  }

  knowsAttr(op: string, attr: string): boolean {
    return this.#history.hasAttr(op, attr, this.#release);
  }

  /** For a LeakyRelu. */
  leaksOtherwise(node: GraphNode): boolean {
    return this.loses("leakyReluSelects") && (node.attr("alpha")?.f ?? 0) > 1;
  }

  /** For a fused batch normalisation. */
  normalisesOnlyOnGpu(node: GraphNode): boolean {
    return this.loses("cpuNormalisesChannelsFirst") && stringAttr(node, "data_format") === "NCHW";
  }

  /** For a fused batch normalisation: whether it trains, and is given a mean that may not be empty. */
  refusesMoments(node: GraphNode, body: NodeSet): boolean {
    const trains = node.attr("is_training")?.b ?? true;
    return (
      this.loses("trainsWithMoments") && trains && statedShape(body, node.inputs[3])?.[0] !== 0
    );
  }
}

export interface RankedNode {
  node: GraphNode;
  rank: number;
}

const bodyAt = ({ graph }: MetaGraph, { functionName }: GraphNode) =>
  graph.functions.get(functionName ?? "")?.body ?? graph.body;

function rankAt(meta: MetaGraph, node: GraphNode): number | undefined {
  const recorded = toShape(node.attr("_output_shapes")?.list?.shape[0]);
  return (recorded ?? statedShape(bodyAt(meta, node), node.inputs[0]))?.length;
}

export const takesOnlyMatrices = (release: string) =>
  compareReleases(release, LAST_WITH_MATRICES_ONLY) <= 0;

/** The Softmax nodes that run on something other than a matrix. */
export function unfitSoftmaxes({ metaGraph, nodesByOp, usage }: Survey): RankedNode[] {
  return SOFTMAX_OPS.flatMap((op) => nodesByOp.get(op) ?? []).flatMap((node) => {
    const rank = rankAt(metaGraph, node) ?? 2;
    return rank !== 2 && usage.runs(node) ? { node, rank } : [];
  });
}

/** The batch normalisations that the release loads, and fails on once they run. */
export function unfitBatchNorms(survey: Survey, release: string): GraphNode[] {
  const { metaGraph, history, nodesByOp, usage } = survey;
  const kernels = new Kernels(metaGraph, history, release);
  const ops = BATCH_NORM_OPS.filter((op) => history.hasOp(op, release));
  return (kernels.loses("trainsWithMoments") ? ops : [])
    .flatMap((op) => nodesByOp.get(op) ?? [])
    .filter((node) => kernels.refusesMoments(node, bodyAt(metaGraph, node)) && usage.runs(node));
}

/** Nodes of running functions that leave an attribute to its default, which the release may not supply. */
export function unfilledDefaults(
  { nodesByOp, usage, history }: Survey,
  release: string,
): GraphNode[] {
  if (!inSpans(INLINES_WITHOUT_DEFAULTS, release)) return [];
  return [...nodesByOp].flatMap(([op, nodes]) => {
    const optional = history
      .attrsOf(op)
      .filter((attr) => history.hasAttr(op, attr, release) && history.attrDefault(op, attr));
    const isStripped = (node: GraphNode) => optional.some((attr) => !node.attr(attr));
    return nodes.filter((node) => node.functionName && isStripped(node) && usage.runs(node));
  });
}
