import { advice, finding } from "../../../report/build.js";
import type { Finding } from "../../../report/types.js";
import { isWeight, type Tensor } from "../../vocabulary/roles.js";
import { type Cause, guessEvidence, type Inquiry, renamesOf, sortedKeys } from "../cause.js";

type Styles = Pick<Finding, "title" | "evidence" | "fixes">;

function kerasVersion(tensors: Tensor[]): 2 | 3 | undefined {
  const has = (pattern: RegExp) =>
    tensors.some(({ path }) => path.some((edge) => pattern.test(edge)));
  if (has(/^(_kernel|_embeddings|_functional|_operations)$/)) return 3;
  return has(/^(layer_with_weights-\d+|kernel)$/) ? 2 : undefined;
}

function stylesOf(inquiry: Inquiry): Styles | undefined {
  const { comparison, wanted, stored, restoreFix } = inquiry;
  if (comparison.matchesBy !== "paths" && !comparison.byOwnNames) return undefined;
  const weights = new Set(wanted.filter(isWeight).map(({ key }) => key));
  const statuses = comparison.rows
    .filter((row) => weights.has(row.wanted.key))
    .map(({ status }) => status);
  if (!statuses.includes("missing")) return undefined;
  if (comparison.matchesBy === "paths") {
    const [ours, theirs] = [kerasVersion(wanted), kerasVersion(stored)];
    if (!ours || !theirs || ours === theirs) return undefined;
    return {
      title: `The checkpoint was written by Keras ${theirs}, and the program uses Keras ${ours}`,
      evidence: [
        "They hang the same layers under other names. The load itself lets this pass, and the kernels keep their initial values.",
      ],
      fixes: [
        advice(
          theirs === 2
            ? "Load it with Keras 2: install tf_keras and set TF_USE_LEGACY_KERAS=1."
            : "Load it with Keras 3 (TensorFlow 2.16 or later).",
        ),
        advice(
          "To move over, restore it there and pass the weights on with get_weights and set_weights.",
        ),
      ],
    };
  }
  const noneFound = statuses.every((status) => status === "missing");
  return comparison.byOwnNames && noneFound
    ? inquiry.advice.fallbackFailed?.(restoreFix)
    : undefined;
}

/** When this applies, it stands for every difference in names. */
export const checkpointStyleMismatch: Cause = (inquiry) => {
  const styles = stylesOf(inquiry);
  if (!styles) return [];
  const { allPairs, unpaired, doubts } = inquiry;
  const renamed = allPairs.filter((pair) => pair.renamed);
  const lists = renamesOf(inquiry, renamed, doubts);
  return [
    finding({
      code: "checkpoint-style-mismatch",
      ...styles,
      evidence: [...styles.evidence, ...guessEvidence(inquiry, lists.guesses)],
      keys: sortedKeys([
        ...renamed.map(({ wanted }) => wanted),
        ...unpaired,
        ...doubts.flatMap(({ wanted }) => wanted),
      ]),
      ...lists,
    }),
  ];
};
