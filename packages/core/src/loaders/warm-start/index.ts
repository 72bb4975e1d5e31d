// init_from_checkpoint and warm_start, which replace the initializers of some variables.

import type { ComparedKey, Wanted } from "../../model/comparison.js";
import { advice, finding } from "../../report/build.js";
import { formatOf } from "../../stores/index.js";
import { plainAdvice } from "../names/advice.js";
import { pythonShape } from "../objects/compare.js";
import type { Advice, Described, LoadRule } from "../rule.js";
import { resetGraph } from "../saver/advice.js";
import type { SaverGraph } from "../saver/index.js";
import { compareWithFallback } from "../saver/own-names.js";
import { leftOutFindings } from "./left-out.js";
import { warmStartWhatFits } from "./snippet.js";

export interface WarmStartExpectation extends Described {
  kind: "warm-start";
  /** Under their names in the checkpoint. */
  wanted: Wanted[];
  /** It asks for no variable. `wanted` are then all that are trainable, which shows why. */
  selectsNothing?: boolean;
  /** The graph's, in the order that they were made. `loaded` is by this call or another. */
  trainable?: { name: string; shape: number[]; loaded: boolean }[];
  tf1?: SaverGraph["tf1"];
}

const LEAVE_OUT = advice(
  "To train these afresh, leave them out of assignment_map, or of vars_to_warm_start.",
);
const MAP_NAMES = advice(
  "Give the checkpoint's names as the keys of assignment_map, or in var_name_to_prev_var_name.",
);

function adviceFor({ wanted, tf1 = "tf.compat.v1" }: WarmStartExpectation): Advice {
  const fillsTwice =
    new Set(wanted.map(({ key }) => key)).size <
    new Set(wanted.map(({ variable }) => variable)).size;
  const call = (settings: string) => [
    "# For an Estimator's warm_start_from, pass these to tf.estimator.WarmStartSettings.",
    `${tf1}.train.warm_start(${settings})`,
  ];
  return {
    ...plainAdvice,
    loadWhatFits: (salvage) =>
      (fillsTwice
        ? undefined
        : warmStartWhatFits(salvage, "In place of this call, load the weights that fit", call)) ??
      (salvage.wanted.some((each) => salvage.sourceOf(each)?.renamed) ? MAP_NAMES : LEAVE_OUT),
    newHead: (code) => (code.length > 0 ? code : [LEAVE_OUT]),
    takesPairs: "in assignment_map or var_name_to_prev_var_name, or to ckptdiff fix --rename",
    builtTwice: { signs: [], fix: resetGraph(tf1) },
    unused: undefined,
  };
}

const selectsNoVariable = () =>
  finding({
    code: "variable-not-restored",
    title: "The warm start selects no variable",
    evidence: [
      "TensorFlow lets this pass, and every variable keeps its own initializer.",
      "A map made from the names that the graph and the checkpoint share, as BERT's is, is empty if they share none.",
    ],
    fixes: [advice("Check what builds assignment_map, or the pattern in vars_to_warm_start.")],
  });

/** It stops at the first key that is absent or of another shape. */
function errorOf(rows: ComparedKey[], prefix: string): string | undefined {
  const { wanted, stored } =
    rows.find(({ status }) => status === "missing" || status === "shape") ?? {};
  if (!wanted) return undefined;
  if (!stored) return `Tensor ${wanted.key} is not found in ${prefix} checkpoint`;
  return `Shape of variable ${wanted.variable ?? wanted.key}:0 (${pythonShape(wanted.shape)}) doesn't match with shape of tensor ${stored.key} ([${stored.shape.join(", ")}]) from checkpoint reader.`;
}

export const warmStartRule: LoadRule<WarmStartExpectation> = {
  kind: "warm-start",
  applies: (store) => formatOf(store).savedByTensorFlow,
  async bind(expected, store) {
    const { wanted, selectsNothing } = expected;
    const bound = await compareWithFallback(wanted, store);
    const { comparison } = bound;
    if (!selectsNothing) comparison.tensorflowError = errorOf(comparison.rows, store.prefix);
    const findings = selectsNothing ? [selectsNoVariable()] : leftOutFindings(expected, comparison);
    return { ...bound, advice: adviceFor(expected), findings };
  },
};
