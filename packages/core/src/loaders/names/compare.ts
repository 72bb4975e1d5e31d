// Every key is looked up as it is spelled.
import { compareKeys, isAscending } from "../../base/names.js";
import {
  type ComparedKey,
  type Comparison,
  compareOne,
  unusedBy,
  type Wanted,
} from "../../model/comparison.js";
import { mapSummaries, type StoredTensor, type TensorStore } from "../../model/store.js";

/** A key may be wanted several times, and then has the status of the first that does not fit. */
function compareAll(group: Wanted[], stored: StoredTensor | undefined): ComparedKey {
  const each = group.map((one) => compareOne(one, stored));
  const row = each.find(({ status }) => status !== "match") ?? (each[0] as ComparedKey);
  if (!row.wanted.slices) return row;
  return { ...row, wanted: { ...row.wanted, slices: group.flatMap(({ slices = [] }) => slices) } };
}

export function compareByName(
  wanted: readonly Wanted[],
  checkpoint: TensorStore,
  lookup = (key: string): StoredTensor | undefined => checkpoint.tensors.get(key),
): Comparison {
  const rows: ComparedKey[] = [];
  const sorted = isAscending(wanted.map(({ key }) => key))
    ? wanted
    : wanted.toSorted((a, b) => compareKeys(a.key, b.key));
  for (let start = 0, end = 0; start < sorted.length; start = end) {
    const { key } = sorted[start] as Wanted;
    while (sorted[end]?.key === key) end++;
    const stored = lookup(key);
    rows.push(
      end - start === 1
        ? compareOne(sorted[start] as Wanted, stored)
        : compareAll(sorted.slice(start, end), stored),
    );
  }
  const unused = unusedBy(rows, checkpoint);
  return { matchesBy: "names", separator: "/", side: "program", checkpoint, rows, unused };
}

/** What the program that wrote this store would ask for. */
export const wantedLike = (store: TensorStore): Wanted[] =>
  mapSummaries(store, ({ key, label, dtype, shape }) =>
    label
      ? { key, label, dtype, shape, shapeRule: "must-match" }
      : { key, dtype, shape, shapeRule: "must-match" },
  );
