// Faults that an old release shows only once the loaded graph runs.
import { unique } from "../../base/collections.js";
import { listed } from "../../base/wording.js";
import type { GraphNode } from "../../graph/reading/graph-def.js";
import {
  Kernels,
  SINCE,
  takesOnlyMatrices,
  unfilledDefaults,
  unfitBatchNorms,
  unfitSoftmaxes,
} from "../../graph/releases/kernels.js";
import type { Survey } from "../../graph/releases/survey.js";
import { advice, finding } from "../../report/build.js";
import type { Finding } from "../../report/types.js";
import type { Diagnosis } from "../diagnosis.js";
import { type Setting, upgrade, whereUsed } from "./blocker-findings.js";

const opsOf = (nodes: readonly GraphNode[]) => unique(nodes.map(({ op }) => op));

export const RESHAPE_AROUND_SOFTMAX = advice(
  "Or reshape its input to a matrix, and the result back, and export again",
);

export function softmaxRefused(
  survey: Survey,
  release: string,
  { runtime, enough }: Setting,
): Diagnosis | undefined {
  const unfit = takesOnlyMatrices(release) ? unfitSoftmaxes(survey) : [];
  if (unfit.length === 0) return undefined;
  const nodes = unfit.map(({ node }) => node);
  const ops = opsOf(nodes);
  const ranks = unique(unfit.map(({ rank }) => `${rank}`));
  return {
    tensorflowError: "logits must be 2-dimensional",
    findings: [
      finding({
        code: "op-too-new",
        title: `The model is newer than ${runtime}, which runs ${listed(ops)} only on matrices`,
        evidence: [
          `Here the rank is ${listed(ranks)}, which takes ${SINCE.softmaxTakesAnyRank}. ${whereUsed(nodes, survey.usage)}`,
          "Nothing is raised for this at load: the node fails when it runs.",
        ],
        fixes: [upgrade(enough ?? SINCE.softmaxTakesAnyRank), RESHAPE_AROUND_SOFTMAX],
        ops,
      }),
    ],
  };
}

export function momentsRefused(
  survey: Survey,
  release: string,
  { runtime, enough }: Setting,
): Diagnosis | undefined {
  const nodes = unfitBatchNorms(survey, release);
  if (nodes.length === 0) return undefined;
  return {
    tensorflowError: "estimated_mean must be empty for training",
    findings: [
      finding({
        code: "op-too-new",
        title: `The model is newer than ${runtime}, whose batch normalisation takes no moving mean while it trains`,
        evidence: [
          `That changed in ${SINCE.trainsWithMoments}. ${whereUsed(nodes, survey.usage)}`,
          "The graph loads, and the node fails when it runs.",
        ],
        fixes: [upgrade(enough ?? SINCE.trainsWithMoments)],
        ops: opsOf(nodes),
      }),
    ],
  };
}

/** Only a warning: it strikes if the optimiser inlines the function, which the graph does not tell. */
export function defaultsAtRisk(survey: Survey, release: string): Finding[] {
  const nodes = unfilledDefaults(survey, release);
  if (nodes.length === 0) return [];
  const ops = opsOf(nodes);
  return [
    finding({
      code: "attr-too-new",
      severity: "warning",
      confidence: "possible",
      title: `TensorFlow ${release} may not fill in the defaults that were stripped from functions`,
      evidence: [
        `Defaults are left out of ${listed(ops)}. ${whereUsed(nodes, survey.usage)}`,
        'If its optimiser inlines such a function, the run fails with "NodeDef missing attr".',
      ],
      fixes: [upgrade("1.14")],
      ops,
    }),
  ];
}

/** Only warnings: the model loads, and the first needs no more than a GPU. */
export function kernelsAtOdds(survey: Survey, release: string): Finding[] {
  const { metaGraph, history, nodesByOp, usage } = survey;
  const kernels = new Kernels(metaGraph, history, release);
  const warning = (
    op: string,
    applies: (node: GraphNode) => boolean,
    since: string,
    title: string,
  ) => {
    const nodes = (history.hasOp(op, release) ? (nodesByOp.get(op) ?? []) : []).filter(
      (node) => applies(node) && usage.runs(node),
    );
    if (nodes.length === 0) return [];
    return finding({
      code: "op-too-new",
      severity: "warning",
      title,
      evidence: [
        `That changed in ${since}. ${whereUsed(nodes, usage)}`,
        "Nothing is raised at load.",
      ],
      fixes: [upgrade(since)],
      ops: [op],
    });
  };
  return [
    warning(
      "FusedBatchNormV3",
      (node) => kernels.normalisesOnlyOnGpu(node),
      SINCE.cpuNormalisesChannelsFirst,
      `TensorFlow ${release} cannot normalise with channels first on a CPU`,
    ),
    warning(
      "LeakyRelu",
      (node) => kernels.leaksOtherwise(node),
      SINCE.leakyReluSelects,
      `TensorFlow ${release} gives other results for a LeakyRelu whose alpha is above 1`,
    ),
  ].flat();
}
