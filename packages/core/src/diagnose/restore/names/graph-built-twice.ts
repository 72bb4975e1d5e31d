import { listed } from "../../../base/wording.js";
import { advice, finding } from "../../../report/build.js";
import type { Finding } from "../../../report/types.js";
import { findCopies, isAutomaticSuffix } from "../../pairing/copies.js";
import { itemsOf, toFamilies, toLayers } from "../../pairing/layers.js";
import { isWeight } from "../../vocabulary/roles.js";
import {
  type Cause,
  type Inquiry,
  layersOf,
  renameFinding,
  renamingOf,
  sortedKeys,
} from "../cause.js";

export const graphBuiltTwice: Cause = (inquiry) => {
  const renaming = renamingOf(inquiry, "copy");
  if (!renaming) return [];
  const { copies, comparison, restoreFix } = inquiry;
  const [rule] = renaming.rules;
  const beforeSaving = !copies && rule && isAutomaticSuffix(rule.from, rule.to);
  const { signs = [], fix = advice("Build the model only once.") } =
    inquiry.advice.builtTwice ?? {};
  if (beforeSaving) {
    return [
      renameFinding(inquiry, renaming, {
        code: "graph-built-twice",
        title: "The model was built twice before it was saved",
        evidence: [
          `The checkpoint's names carry the suffixes of a later build: ${rule.to} for ${rule.from}.`,
        ],
        fixes: [
          ...restoreFix,
          advice(
            "Reset the default graph before building the model in the training program, so that new checkpoints have the plain names.",
          ),
        ],
      }),
    ];
  }
  const times = copies && copies.count > 2 ? `${copies.count} times` : "twice";
  const held = copies
    ? `The ${comparison.side} holds the checkpoint's layers ${times}, the later ones with higher _N suffixes.`
    : `The ${comparison.side}'s names have the advanced _N suffixes of a later build.`;
  const deeper = copies?.stackable && signs.length === 0;
  return [
    renameFinding(inquiry, renaming, {
      code: "graph-built-twice",
      title: `The model was built ${times} in one graph`,
      evidence: [
        held,
        ...signs,
        ...(deeper ? ["A deeper stack of these same layers would look alike."] : []),
      ],
      fixes: [fix, ...restoreFix],
      ...(deeper && { confidence: "possible" }),
    }),
  ];
};

/** The restore works, but the checkpoint holds a second copy, which may be the trained one. */
export function savedTwice(inquiry: Inquiry): Finding[] {
  const { wanted, stored, leftover, comparison } = inquiry;
  if (comparison.objects || !leftover.some(isWeight)) return [];
  const [ours, theirs] = toLayers(wanted.filter(isWeight), stored.filter(isWeight));
  const copies = findCopies(toFamilies(theirs), toFamilies(ours));
  if (!copies || copies.stackable) return [];

  const later = itemsOf([...copies.repeats.keys()]);
  const laterKeys = new Set(later.map(({ key }) => key));
  const slots = stored.flatMap((tensor) =>
    tensor.role.kind === "slot" ? [{ tensor, late: laterKeys.has(tensor.role.base) }] : [],
  );
  const trainedLater = slots.length > 0 && slots.every(({ late }) => late);
  const keys = [
    ...leftover.filter(({ key }) => laterKeys.has(key)),
    ...slots.flatMap(({ tensor, late }) => (late ? [tensor] : [])),
  ];
  for (const tensor of keys) inquiry.explained.add(tensor);
  return [
    finding({
      code: "graph-built-twice",
      severity: "warning",
      confidence: trainedLater ? "likely" : "possible",
      title: "The checkpoint holds the model twice, and this restores the first copy",
      evidence: [
        `${listed(layersOf(inquiry, later))} repeat the layers that the ${comparison.side} asks for.`,
        trainedLater
          ? "Only the later copy has optimizer slots, so the first was never trained."
          : "If the model was built twice before training, the later copy is the trained one.",
      ],
      fixes: [
        advice(
          "Restore the later copy's keys into these variables with a Saver dictionary, or with ckptdiff fix --drop and --rename.",
        ),
      ],
      keys: sortedKeys(keys),
    }),
  ];
}
