// Keras 3 keeps the layers in a list or a dictionary out of tf.train.Checkpoint's sight.
import { unique } from "../../../base/collections.js";
import { counted, listed } from "../../../base/wording.js";
import type { Untracked } from "../../../model/comparison.js";
import { advice, finding, pythonFix } from "../../../report/build.js";
import type { Finding } from "../../../report/types.js";
import { isWeight, type Tensor } from "../../vocabulary/roles.js";
import { type Cause, type Inquiry, sortedKeys } from "../cause.js";

const HIDDEN = "Keras 3 hides the layers in a list or a dictionary from tf.train.Checkpoint";
const SAVE_THEM = pythonFix(
  "From now on, name the weights in the checkpoint, both to save and to restore; or use Keras's save_weights",
  "checkpoint = tf.train.Checkpoint(model=model, weights=list(model.weights))",
);
const BUILD_OPTIMIZER = pythonFix(
  "The checkpoint has them under its optimizer: restore with that optimizer, built for the same trainable layers",
  "optimizer.build(model.trainable_variables)  # before the restore",
);
const USE_KERAS_2 = advice(
  "The checkpoint has them as Keras 2 saved them. Restore it with tf_keras, and pass them on with get_weights and set_weights.",
);

const isOfKeras3 = ({ path }: Tensor) =>
  path.some((edge) => /^(_kernel|_embeddings|_functional|_operations)$/.test(edge));

/** Saved weights that only the optimizer's list leads to, so the saved model hid them too. */
function underOptimizerOnly({ leftover, comparison }: Inquiry): Tensor[] {
  return leftover.filter(({ key }) => {
    const value = comparison.objects?.stored.get(key);
    return value?.optimizerDepth !== undefined && value.path.at(-2) === "_trainable_variables";
  });
}

/** The path of the list that a saved weight lies in. The root is more often a Checkpoint than a layer. */
function listOf({ path }: Tensor): string[] {
  const index = path.findIndex((edge, at) => at > 1 && /^\d+$/.test(edge));
  return path.slice(0, Math.max(index, 0));
}

/** Weights that Keras 2 saved in a list, of a layer that this program has, but without that list. */
function inUnseenLists({ wanted, leftover }: Inquiry): Tensor[] {
  if (!wanted.some(isOfKeras3) || leftover.some(isOfKeras3)) return [];
  const reached = new Set(
    wanted.flatMap(({ path }) => path.map((_, at) => path.slice(0, at + 1).join("/"))),
  );
  return leftover.filter(isWeight).filter((tensor) => {
    const list = listOf(tensor);
    return reached.has(list.slice(0, -1).join("/")) && !reached.has(list.join("/"));
  });
}

function seenInProgram(untracked: Untracked[]): Pick<Finding, "title" | "evidence" | "keys"> {
  const keys = untracked.flatMap(({ weights }) => weights);
  const places = untracked.flatMap(({ owner, holders }) =>
    holders.length > 0
      ? holders.map((name) => [...owner, name].join("."))
      : owner.join(".") || "the model",
  );
  return {
    title: `The restore never reaches ${counted(keys.length, "weight")} of the model`,
    evidence: [
      `${HIDDEN}, so those in ${listed(places)} keep their initial values, and a save leaves them out.`,
      "Only the running model shows this: a diff of the files may pass.",
    ],
    keys: unique(keys),
  };
}

export const weightsNotTracked: Cause = (inquiry) => {
  const { comparison, leftover, explained } = inquiry;
  if (comparison.matchesBy !== "paths" || comparison.untracked?.length === 0) return [];
  const [optimized, inLists] = [underOptimizerOnly(inquiry), inUnseenLists(inquiry)];
  const saved = [...optimized, ...inLists];
  for (const tensor of saved) explained.add(tensor);
  const code = "weights-not-tracked";
  const fixes = [
    ...(optimized.length ? [BUILD_OPTIMIZER] : []),
    ...(inLists.length ? [USE_KERAS_2] : []),
    SAVE_THEM,
  ];
  if (comparison.untracked)
    return [finding({ code, ...seenInProgram(comparison.untracked), fixes })];
  if (saved.length === 0) return [];

  const lists = unique(inLists.map((tensor) => listOf(tensor).join(".")));
  // The optimizer may be that of another model in the checkpoint, which is left out on purpose.
  const dropsMore =
    inLists.length === 0 && leftover.some((each) => isWeight(each) && !explained.has(each));
  return [
    finding({
      code,
      severity: dropsMore ? "warning" : "error",
      confidence: dropsMore ? "possible" : "likely",
      title: `The program never asks for ${counted(saved.length, "saved weight")}${lists.length ? ` in ${listed(lists)}` : ""}`,
      evidence: [
        `${HIDDEN}. Unless you removed these layers, they keep their initial values; ckptdiff run can tell which.`,
      ],
      fixes,
      keys: sortedKeys(saved),
    }),
  ];
};
