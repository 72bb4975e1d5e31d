import { orElse } from "../../../report/build.js";
import { isWeight } from "../../vocabulary/roles.js";
import {
  type Cause,
  describeRules,
  renameFinding,
  renamingOf,
  sentence,
  silenceOf,
} from "../cause.js";

export const objectPathChanged: Cause = (inquiry) => {
  const renaming =
    inquiry.comparison.matchesBy === "paths" ? renamingOf(inquiry, "scope", "name") : undefined;
  if (!renaming) return [];
  const [rule] = renaming.rules;
  const someStay = inquiry.allPairs.some(({ renamed, wanted }) => !renamed && isWeight(wanted));
  const mayBeAlias = inquiry.comparison.aliasesUnknown && someStay;
  const levelAdded = !someStay && renaming.rules.length === 1 && rule && !(rule.from && rule.to);
  const nestedModel = levelAdded && /^layer(_with_weights)?-\d+$/.test(rule.from || rule.to);
  const reason = nestedModel
    ? "On one side the model is a layer of another model."
    : "model.save_weights puts the model at the root, and tf.train.Checkpoint(model=…) one level down.";
  return [
    renameFinding(inquiry, renaming, {
      code: "object-path-changed",
      ...(mayBeAlias && { confidence: "possible" }),
      title: "The same objects hang under other attribute names",
      evidence: [
        ...sentence(describeRules(inquiry, renaming)),
        ...(levelAdded ? [reason] : []),
        ...(mayBeAlias
          ? ["Without the object graph this may be one object under two paths, which restores."]
          : []),
        ...silenceOf(inquiry),
      ],
      fixes: orElse(
        inquiry.restoreFix,
        "use the attribute and keyword names that the checkpoint was saved with",
      ),
    }),
  ];
};
