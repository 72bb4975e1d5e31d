import { counted, listed } from "../../../base/wording.js";
import { advice } from "../../../report/build.js";
import { isWeight } from "../../vocabulary/roles.js";
import { type Cause, layersOf, renameFinding, renamingOf } from "../cause.js";

export const weightOrderChanged: Cause = (inquiry) => {
  const renaming = renamingOf(inquiry, "order");
  if (!renaming) return [];
  const { comparison, newlyTrained, leftover, explained } = inquiry;
  const weights = renaming.pairs.filter(({ wanted }) => isWeight(wanted));
  const byOptimizer = weights.every(({ wanted, stored }) => `${wanted.path}` === `${stored.path}`);
  const matched = new Set(
    comparison.rows.flatMap((row) => (row.status === "match" ? row.wanted.key : [])),
  );
  const silent = weights.filter(({ wanted }) => matched.has(wanted.key)).length;
  // The slots of weights that are now frozen have the same cause.
  for (const tensor of byOptimizer ? leftover : []) if (tensor.optimizer) explained.add(tensor);
  const moved = listed(
    layersOf(
      inquiry,
      weights.map(({ wanted }) => wanted),
    ),
  );
  const parts = byOptimizer
    ? {
        title: "Other layers are trainable than when the checkpoint was saved",
        reason:
          "Keras 3 finds a trained weight by its place in the optimizer's list, and those places have moved.",
        fix: "Restore before compile(), or with the layers frozen as they were saved, and change what is trainable afterwards.",
      }
    : {
        title: "The same layers stand in another order",
        reason: `The variables' own names show that ${moved} were saved in other places.`,
        fix: "Build the layers in the order that they were saved in.",
      };
  const evidence = [parts.reason];
  if (silent > 0)
    evidence.push(
      `${counted(silent, "key matches", "keys match")} by place and shape, yet would load another layer's weights.`,
    );
  if (newlyTrained.length > 0)
    evidence.push(
      `${counted(newlyTrained.length, "slot belongs", "slots belong")} to weights that were not being trained, so none was saved.`,
    );
  const { title, fix } = parts;
  return [
    renameFinding(
      inquiry,
      renaming,
      { code: "weight-order-changed", title, evidence, fixes: [advice(fix)] },
      newlyTrained,
    ),
  ];
};
