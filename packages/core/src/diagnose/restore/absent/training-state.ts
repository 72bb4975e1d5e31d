// Which wanted tensors are absent as training state, rather than because the layers changed.
import { groupBy } from "../../../base/collections.js";
import { isWeight, type Tensor } from "../../vocabulary/roles.js";
import { renamingOf } from "../cause.js";
import { keysOf, type Situation } from "../situation.js";
import { positionalMisfits } from "../unfit/resizing.js";

export const LIST_MOVED =
  "The optimizer lists its state in the layers' order, so that no longer fits either: restore the model without it.";

const isPositionalSlot = ({ role, shape }: Tensor) =>
  role.kind === "counter" && shape?.length !== 0;

/**
 * Slots kept in a list name no variable. The list is the same optimizer's if it differs only in the
 * shapes of layers that came, went or were resized.
 */
function listFollowsModel(situation: Situation): boolean {
  const { wanted, stored, unpaired, leftover, doubts } = situation;
  const shapeOf = ({ shape }: { shape: number[] | null }) => String(shape);
  const [ours, theirs] = [wanted, stored].map((side) =>
    groupBy(side.filter(isPositionalSlot), shapeOf),
  );
  const moved = unpaired.some(isWeight) || renamingOf(situation, "number");
  if (!moved || !ours?.size || !theirs?.size) return false;
  const changed = new Set(
    [...unpaired, ...leftover, ...situation.reshaped.flatMap((pair) => [pair.wanted, pair.stored])]
      .filter(isWeight)
      .map(shapeOf)
      .concat(doubts.flatMap((doubt) => doubt.wanted.map(shapeOf))),
  );
  return [...ours.keys(), ...theirs.keys()].every(
    (shape) => changed.has(shape) || ours.get(shape)?.length === theirs.get(shape)?.length,
  );
}

/** Entries of an optimizer's list that are absent or misfit only because the layers changed. */
function displacedState(situation: Situation): Tensor[] {
  if (!situation.wanted.some(isPositionalSlot) || !listFollowsModel(situation)) return [];
  const misfits = positionalMisfits(situation).map(({ wanted }) => wanted);
  return [...situation.unpaired, ...misfits].filter(isPositionalSlot);
}

/** A new layer's slots are missing only because it is, provided the checkpoint has their kind. */
export function absentState(situation: Situation) {
  const { unpaired, stored } = situation;
  const absent = new Set(keysOf(unpaired));
  const savedKinds = new Set(stored.map(({ role }) => ("base" in role ? role.name : undefined)));
  const displaced = new Set(displacedState(situation));
  const isOfNewLayer = ({ role }: Tensor) =>
    "base" in role && absent.has(role.base) && savedKinds.has(role.name);
  const misfits = positionalMisfits(situation).map(({ wanted }) => wanted);
  const missingState = [...unpaired, ...misfits].filter(
    (tensor) => !isWeight(tensor) && !isOfNewLayer(tensor) && !displaced.has(tensor),
  );
  return { displacedState: [...displaced], missingState };
}
