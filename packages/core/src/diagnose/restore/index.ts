// Explains a comparison. Statuses are never changed here, only accounted for.

import { plainAdvice } from "../../loaders/names/advice.js";
import type { Salvage } from "../../loaders/rule.js";
import type { Comparison } from "../../model/comparison.js";
import { isPartlyListed } from "../../model/store.js";
import type { Finding } from "../../report/types.js";
import { isWeight, type Tensor } from "../vocabulary/roles.js";
import { movingAverageMissing } from "./absent/moving-average-missing.js";
import { optimizerStateMissing } from "./absent/optimizer-state-missing.js";
import { absentState } from "./absent/training-state.js";
import { unusedKeys } from "./absent/unused-keys.js";
import { variablesMissing } from "./absent/variables-missing.js";
import { weightsNotTracked } from "./absent/weights-not-tracked.js";
import type { Cause, Inquiry } from "./cause.js";
import { checkpointStyleMismatch } from "./names/checkpoint-style-mismatch.js";
import { differentModel } from "./names/different-model.js";
import { graphBuiltTwice, savedTwice } from "./names/graph-built-twice.js";
import { numberingShifted } from "./names/numbering-shifted.js";
import { objectPathChanged } from "./names/object-path-changed.js";
import { otherArithmetic } from "./names/other-arithmetic.js";
import { scopeChanged } from "./names/scope-changed.js";
import { variableRenamed } from "./names/variable-renamed.js";
import { weightOrderChanged } from "./names/weight-order-changed.js";
import { assess, type Situation } from "./situation.js";
import { dtypeMismatch } from "./unfit/dtype-mismatch.js";
import { shapeChanges } from "./unfit/shapes.js";

const NAME_CAUSES: Cause[] = [
  graphBuiltTwice,
  scopeChanged,
  objectPathChanged,
  numberingShifted,
  variableRenamed,
  weightOrderChanged,
  otherArithmetic,
];
const ABSENCE_CAUSES: Cause[] = [variablesMissing, optimizerStateMissing, movingAverageMissing];
const TYPE_CAUSES: Cause[] = [shapeChanges, dtypeMismatch];
/** Last, since they speak only of what the others have not explained. */
const LEFTOVER_CAUSES: Cause[] = [savedTwice, weightsNotTracked, unusedKeys];

function salvageOf({ comparison, wanted, pairs, doubts, guesses }: Situation): Salvage | undefined {
  const hasRivals =
    doubts.length > 0 || [...guesses.values()].some(({ rivals }) => rivals.length > 0);
  if (hasRivals || comparison.rows.every(({ status }) => status === "match")) return undefined;
  const sourceOf = ({ key }: Tensor) => {
    const pair = pairs.get(key);
    if (!pair) return undefined;
    const { stored, renamed, row } = pair;
    return { key: stored.key, path: stored.path, renamed, fits: row.status === "match" };
  };
  return { comparison, wanted, isWeight, sourceOf };
}

export function diagnoseRestore(comparison: Comparison, advice = plainAdvice): Finding[] {
  const situation = assess(comparison, !!advice.builtTwice?.signs.length);
  const salvage = salvageOf(situation);
  const fix = salvage && advice.loadWhatFits(salvage);
  const proviso = situation.guesses.size > 0 ? " (only if the guesses are right)" : "";
  const restoreFix = fix ? [{ ...fix, title: fix.title + proviso }] : [];
  const inquiry: Inquiry = {
    ...situation,
    ...absentState(situation),
    advice,
    salvage,
    restoreFix,
    explained: new Set(),
  };
  const run = (causes: Cause[]) => causes.flatMap((cause) => cause(inquiry));

  // The keys of an absent shard that lists its own are not renamed or new: they are in there.
  if (isPartlyListed(comparison.checkpoint)) return run(TYPE_CAUSES);
  const style = checkpointStyleMismatch(inquiry);
  if (style.length > 0) return [...style, ...run([...TYPE_CAUSES, ...LEFTOVER_CAUSES])];
  const different = differentModel(inquiry);
  if (different.length > 0) return different;
  return run([...NAME_CAUSES, ...ABSENCE_CAUSES, ...TYPE_CAUSES, ...LEFTOVER_CAUSES]);
}
