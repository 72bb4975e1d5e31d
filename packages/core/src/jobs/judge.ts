// Compares what a program expects with what a store holds, and explains what differs.
import { type Diagnosis, merge } from "../diagnose/diagnosis.js";
import { objectGraphDamaged } from "../diagnose/files/damage.js";
import type { KerasDiagnosis } from "../diagnose/keras-weights/index.js";
import { bind, type Expectation } from "../loaders/index.js";
import type { Advice } from "../loaders/rule.js";
import type { ComparedKey, Comparison } from "../model/comparison.js";
import type { TensorStore } from "../model/store.js";
import { toEntries } from "../report/entries.js";
import type { Entry, Finding, Rename } from "../report/types.js";

export interface JudgedRestore extends Diagnosis {
  comparison?: Comparison;
  entries: Entry[];
  /** Why there is no answer. */
  unknown?: string;
  /** For a load of Keras's. */
  keras?: KerasDiagnosis;
}

async function explainDifferences(comparison: Comparison, advice: Advice): Promise<Finding[]> {
  const { rows, unused, objects, untracked = [] } = comparison;
  // Where the variables' own names differ, a key may match and hold another layer's weights.
  const isWhole = ({ status, wanted, stored }: ComparedKey) =>
    status === "match" &&
    (objects?.stored.get(stored?.key ?? "")?.variable || wanted.variable) === wanted.variable;
  if (unused.length + untracked.length === 0 && rows.every(isWhole)) return [];
  const { diagnoseRestore } = await import("../diagnose/restore/index.js");
  return diagnoseRestore(comparison, advice);
}

export async function judge(expected: Expectation, store: TensorStore): Promise<JudgedRestore> {
  const { advice, damage, keras: layers, ...bound } = await bind(expected, store);
  const keras =
    layers && (await import("../diagnose/keras-weights/index.js")).diagnoseKerasLoad(layers);
  const { comparison, unknown, ...said } = keras ?? bound;
  const findings = comparison && !keras ? await explainDifferences(comparison, advice) : [];
  // `flatMap` takes ten times as long over 100,000 of them.
  const renames: Rename[] = [];
  for (const each of keras?.findings ?? findings) for (const one of each.renames) renames.push(one);
  const { notes, notChecked } = expected;
  return {
    ...merge(
      damage && objectGraphDamaged(damage),
      { findings, tensorflowError: comparison?.tensorflowError, notes, notChecked },
      { findings: [], ...said },
    ),
    comparison,
    unknown,
    keras,
    entries: comparison ? toEntries(comparison, renames) : [],
  };
}
