import { groupBy, sumOf } from "../../../base/collections.js";
import { counted, listed } from "../../../base/wording.js";
import { advice, finding } from "../../../report/build.js";
import type { Fix } from "../../../report/types.js";
import { roleOf } from "../../pairing/words.js";
import { isWeight, type Tensor } from "../../vocabulary/roles.js";
import { type Cause, type Inquiry, layersOf, renamingOf, silenceOf, sortedKeys } from "../cause.js";
import { LIST_MOVED } from "./training-state.js";

interface Reason {
  evidence: string;
  fix?: Fix;
  explains?: Tensor[];
}

const isBatchNorm = ({ path }: Tensor) => path.some((segment) => /batch_?norm|^bn/i.test(segment));
const isBias = ({ path }: Tensor) => roleOf(path.at(-1) ?? "") === "bias";

/** A layer has either a bias or a batch norm, depending on how it is built. */
function batchNormSetting(
  { leftover, comparison }: Inquiry,
  missing: Tensor[],
): Reason | undefined {
  const beside = (biases: Tensor[], norms: Tensor[]) => {
    const scopes = new Set(biases.filter(isBias).map(({ path }) => path.slice(0, -1).join("/")));
    return norms.filter(
      (norm) => isBatchNorm(norm) && scopes.has(norm.path.slice(0, -2).join("/")),
    );
  };
  const fix = advice(
    "Build the model with the settings that it was trained with; with slim, under the net's arg_scope.",
  );
  const saved = beside(missing, leftover);
  if (saved.length > 0)
    return {
      evidence: `The ${comparison.side} wants biases in layers that were saved with batch norm instead.`,
      fix,
      explains: saved,
    };
  if (beside(leftover, missing).length === 0) return undefined;
  return {
    evidence: `The ${comparison.side} wants batch norm in layers that were saved with biases instead.`,
    fix,
    explains: leftover.filter(isBias),
  };
}

function onlyAveragesSaved({ leftover }: Inquiry, missing: Tensor[]): Reason | undefined {
  const keys = new Set(missing.map(({ key }) => key));
  const averages = leftover.filter(({ role }) => role.kind === "average" && keys.has(role.base));
  if (averages.length === 0) return undefined;
  const fix = advice(
    "Read the averages into the variables: Saver(ExponentialMovingAverage(0).variables_to_restore()).",
  );
  return {
    evidence: `The checkpoint has only moving averages of ${averages.length} of them.`,
    fix,
    explains: averages,
  };
}

function nothingSaved({ stored }: Inquiry): Reason | undefined {
  if (stored.some(isWeight)) return undefined;
  return {
    evidence:
      "The checkpoint holds no weights at all, as when it is written before the model has made its variables.",
    fix: advice(
      "Save again after the model has been built or called once. These weights are not in the file.",
    ),
  };
}

/** Where a layer joined others of its shape, one of them is new, though nothing tells which. */
function surplusInDoubt({ doubts }: Inquiry) {
  const rivals = groupBy(
    doubts.filter(({ kind }) => kind !== "copy"),
    ({ stored }) => stored[0],
  );
  const weights = (group: typeof doubts) =>
    group.flatMap(({ wanted }) => wanted as Tensor[]).filter(isWeight);
  return [...rivals.values()].flatMap((group) => {
    const surplus = weights(group).length - new Set(group.flatMap(({ stored }) => stored)).size;
    return surplus > 0 ? [{ tensors: weights(group), surplus }] : [];
  });
}

/** The last number is the one that goes missing, wherever among its like a layer was added. */
function insertionCaveat({ allPairs }: Inquiry, missing: Tensor[]): string[] {
  const family = ({ path, shape }: Tensor) =>
    `${path.join("/").replace(/[_-]\d+(?=\/|$)/g, "")} ${shape}`;
  const restored = new Set(
    allPairs.flatMap(({ wanted, renamed }) => (renamed ? [] : family(wanted))),
  );
  const matrices = missing.filter(({ shape }) => (shape?.length ?? 0) > 1);
  return matrices.length > 0 && matrices.every((tensor) => restored.has(family(tensor)))
    ? [
        "Earlier layers have the same shapes. If the new one came before any of them, those load their neighbour's weights.",
      ]
    : [];
}

export const variablesMissing: Cause = (inquiry) => {
  const { unpaired, restoreFix } = inquiry;
  const state = new Set(inquiry.missingState);
  const displaced = new Set(inquiry.displacedState);
  const missing = unpaired.filter((tensor) => !state.has(tensor) && !displaced.has(tensor));
  const unsure = surplusInDoubt(inquiry);
  if (missing.length + unsure.length === 0) return [];

  const weights = missing.filter(isWeight);
  const reason =
    nothingSaved(inquiry) ??
    onlyAveragesSaved(inquiry, weights) ??
    batchNormSetting(inquiry, weights);
  for (const tensor of reason?.explains ?? []) inquiry.explained.add(tensor);
  const rivals = unsure.flatMap(({ tensors }) => tensors);
  const count = weights.length + sumOf(unsure, ({ surplus }) => surplus);
  // Where layers were renumbered, that finding has the optimizer's list.
  const listMoved = renamingOf(inquiry, "number") ? [] : [...displaced];
  return [
    finding({
      code: "variables-missing",
      title: `${counted(count, "variable has", "variables have")} no counterpart in the checkpoint`,
      evidence: [
        ...(weights.length
          ? [
              reason?.evidence ??
                `Nothing that was saved fits ${listed(layersOf(inquiry, weights))}.`,
            ]
          : []),
        ...(rivals.length
          ? [
              `Not all of ${listed(layersOf(inquiry, rivals))} were saved, and nothing tells which is new.`,
            ]
          : []),
        ...insertionCaveat(inquiry, weights),
        ...(listMoved.length > 0 ? [LIST_MOVED] : []),
        ...silenceOf(inquiry),
      ],
      fixes: reason?.fix
        ? [reason.fix]
        : [
            ...restoreFix,
            advice(
              "If these variables are meant to be new, train them. If not, build the model as it was saved.",
            ),
          ],
      keys: sortedKeys([...missing, ...rivals, ...listMoved]),
    }),
  ];
};
