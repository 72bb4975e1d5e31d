import { unique } from "../../../base/collections.js";
import { compareNaturally } from "../../../base/names.js";
import { counted, listed } from "../../../base/wording.js";
import { dirname } from "../../../io/paths.js";
import { advice, finding } from "../../../report/build.js";
import { formatOf } from "../../../stores/index.js";
import type { Item } from "../../pairing/types.js";
import { CHECK_THE_PATH, useNewFolder } from "../../vocabulary/advice.js";
import { mayBeEmbedding, mayBeHead } from "../../vocabulary/heads.js";
import { isWeight, type Tensor, weightsAmong } from "../../vocabulary/roles.js";
import { type Cause, sortedKeys } from "../cause.js";
import type { Pair } from "../situation.js";

/** Less than this share of either side's weights in common is chance. */
const CHANCE = 0.2;
/** With this share of names in common it is one architecture, whatever its sizes. */
const SAME_NAMES = 0.6;

const topNames = (tensors: Tensor[]) =>
  listed(unique(tensors.map(({ path }) => path[0] ?? "")).sort(compareNaturally));

const isMatrix = ({ shape }: Item) => (shape?.length ?? 2) > 1;

/** Two classifiers with as many classes have heads of one shape, and often of one name. */
function sharesOnlyHead(ours: Tensor[], theirs: Tensor[], paired: Pair[], unsure: Item[]): boolean {
  const [head, ...more] = paired.filter(({ wanted }) => isMatrix(wanted));
  if (!head || more.length > 0 || unsure.some(isMatrix)) return false;
  const endsWith = (side: Tensor[], last: Tensor) => {
    const body = side.filter((tensor) => tensor !== last && isMatrix(tensor));
    const [inputs, outputs] = last.shape?.slice(-2) ?? [];
    const isFed = body.some(({ shape }) => shape?.at(-1) === inputs) || mayBeHead(last.key);
    const feeds = body.some(({ shape }) => shape?.at(-2) === outputs) && !mayBeHead(last.key);
    return !feeds && !mayBeEmbedding(last.key) && body.length > (isFed ? 0 : 1);
  };
  return endsWith(ours, head.wanted) && endsWith(theirs, head.stored);
}

/** When this applies it is the only cause: whatever else pairs up does so by chance. */
export const differentModel: Cause = ({ comparison, wanted, stored, allPairs, doubts }) => {
  const variablesOf = (side: Tensor[]) =>
    side.some(isWeight) ? weightsAmong(side) : side.filter(({ role }) => role.kind === "average");
  const [ours, theirs] = [variablesOf(wanted), variablesOf(stored)];
  const onlyAverages = !wanted.some(isWeight) || !stored.some(isWeight);
  const fewest = Math.min(ours.length, theirs.length);
  if (fewest === 0 || onlyAverages || comparison.rows.every(({ status }) => status !== "missing"))
    return [];
  const paired = allPairs.filter((pair) => isWeight(pair.wanted));
  if (paired.length >= SAME_NAMES * Math.max(ours.length, theirs.length)) return [];
  const unsure = unique(doubts.flatMap((doubt) => doubt.wanted));
  const fitting = [
    ...paired.filter(({ row }) => row.status !== "shape").map((pair) => pair.wanted),
    ...unsure,
  ];
  const inCommon =
    fitting.length >= CHANCE * fewest &&
    (fitting.some(isMatrix) || !ours.some(isMatrix) || fitting.length >= SAME_NAMES * fewest);
  if (inCommon && !sharesOnlyHead(ours, theirs, paired, unsure)) return [];

  const { side, checkpoint, rows } = comparison;
  return [
    finding({
      code: "different-model",
      confidence: "likely",
      title: "The checkpoint is of another model",
      evidence: [
        `${fitting.length === 0 ? "None" : `Only ${fitting.length}`} of the ${side}'s ${counted(ours.length, "weight")} ${fitting.length > 1 ? "fit" : "fits"} anything in it, under any renaming found.`,
        `The ${side} has ${topNames(ours)}; the checkpoint has ${topNames(theirs)}.`,
      ],
      fixes: formatOf(checkpoint).savedByTensorFlow
        ? [useNewFolder(dirname(checkpoint.prefix)), CHECK_THE_PATH]
        : [advice("Check the path, and which model the program is set to build.")],
      keys: sortedKeys(rows.filter(({ status }) => status !== "match").map((row) => row.wanted)),
    }),
  ];
};
