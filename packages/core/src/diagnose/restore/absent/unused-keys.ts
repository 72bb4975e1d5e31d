import { groupBy } from "../../../base/collections.js";
import { counted, listed } from "../../../base/wording.js";
import { finding } from "../../../report/build.js";
import { isClassName, isPositionEdge } from "../../pairing/names/known-names.js";
import { stemOf } from "../../pairing/names/segments.js";
import type { Item } from "../../pairing/types.js";
import { isWeight } from "../../vocabulary/roles.js";
import { type Cause, type Inquiry, layersOf, renamingOf, sortedKeys } from "../cause.js";

/** Candidates that will all be used, in whichever order, are not left over. */
function spokenFor({ doubts }: Inquiry): Set<Item> {
  const groups = [...groupBy(doubts, ({ stored }) => stored[0]).values()];
  return new Set(
    groups.flatMap((group) => {
      const stored = new Set(group.flatMap((doubt) => doubt.stored));
      const wanted = group.flatMap((doubt) => doubt.wanted).length;
      return wanted >= stored.size || group[0]?.kind === "copy" ? [...stored] : [];
    }),
  );
}

const EARLIER_MAY_BE_GONE =
  "Earlier layers have the same shapes, and are known only by their order. If one of those was removed instead, the rest load their neighbour's weights.";

/** The last number is the one left over, wherever among its like a layer was removed. */
function hasLoadedTwin({ allPairs }: Inquiry, unused: Item[]): boolean {
  const familyOf = ({ path, shape }: Item) => `${path.map(stemOf).join("/")} ${shape}`;
  const isCounted = (text: string) =>
    /^\d+$/.test(text) || isPositionEdge(text) || isClassName(stemOf(text));
  const last = new Set(
    unused
      .filter(({ path }) => path.some((text) => /\d$/.test(text) && isCounted(text)))
      .map(familyOf),
  );
  const loaded = last.size > 0 ? allPairs.filter(({ renamed }) => !renamed) : [];
  return loaded.some(({ stored }) => last.has(familyOf(stored)));
}

export const unusedKeys: Cause = (inquiry) => {
  const { comparison, leftover, explained, allPairs } = inquiry;
  const pending = new Set([...spokenFor(inquiry)].map(({ key }) => key));
  const unused = leftover.filter(
    (tensor) =>
      !explained.has(tensor) &&
      !pending.has(tensor.key) &&
      !("base" in tensor.role && pending.has(tensor.role.base)),
  );
  const said = inquiry.advice.unused;
  if (unused.length === 0 || !said) return [];
  const averaged = new Set(
    allPairs.flatMap(({ stored: { role } }) => (role.kind === "average" ? role.base : [])),
  );
  const weights = unused.filter((tensor) => isWeight(tensor) && !averaged.has(tensor.key));
  const keys = sortedKeys(unused);
  const title = `The checkpoint holds ${counted(unused.length, "key")} that the ${comparison.side} does not ask for`;
  if (weights.length === 0) {
    return [
      finding({
        code: "unused-keys",
        severity: "note",
        title,
        evidence: [
          unused.some(isWeight)
            ? "Moving averages are read in place of the weights among them, so this is harmless."
            : "They are only optimizer state, averages or counters, so this is harmless.",
        ],
        fixes: said.stateFixes,
        keys,
      }),
    ];
  }
  const evidence = [
    `Among them are the weights of ${listed(layersOf(inquiry, weights))}, which are not loaded.`,
    ...said.weightsEvidence,
  ];
  const mayHaveShifted = hasLoadedTwin(inquiry, weights) && !renamingOf(inquiry, "number");
  if (mayHaveShifted) evidence.push(EARLIER_MAY_BE_GONE);
  const confidence = mayHaveShifted ? "possible" : "certain";
  return [
    finding({
      code: "unused-keys",
      severity: "note",
      confidence,
      title,
      evidence,
      keys,
      unloadedWeights: weights.length,
    }),
  ];
};
