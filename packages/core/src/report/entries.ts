import { dtypeNamed, elementCount } from "../base/dtypes.js";
import { keyMapOf } from "../base/key-map.js";
import type { Comparison, Wanted } from "../model/comparison.js";
import { labelOf } from "../model/object-keys.js";
import type { StoredTensor } from "../model/store.js";
import type { Entry, Rename, TensorType } from "./types.js";

const typeOf = ({ dtype, shape }: TensorType): TensorType => ({ dtype, shape });

function impliedBytes({ dtype, shape }: TensorType): number {
  return shape?.every((size) => size >= 0) ? elementCount(shape) * dtypeNamed(dtype).width : 0;
}

/** Optional fields are left out rather than undefined, so that an entry equals its own JSON. */
function entryOf(
  status: Entry["status"],
  wanted: Wanted | undefined,
  stored: StoredTensor | undefined,
  variable: string | undefined,
  pairedWith: string | undefined,
): Entry {
  const own = (wanted ?? stored) as Wanted | StoredTensor;
  const { key } = own;
  const expected = wanted ? typeOf(wanted) : null;
  const checkpoint = stored ? typeOf(stored) : null;
  const bytes = stored?.bytes ?? impliedBytes(own);
  // A field that is added later takes five times the room, and every entry may have this one.
  const entry: Entry =
    pairedWith === undefined
      ? { key, status, expected, checkpoint, bytes }
      : { key, status, expected, checkpoint, bytes, pairedWith };
  const label = own.label || labelOf(key);
  if (label) entry.label = label;
  if (stored && stored.key !== key) entry.checkpointKey = stored.key;
  if (variable && variable !== key) entry.variable = variable;
  return entry;
}

export function toEntries(
  { checkpoint, rows, unused, objects, matchesBy }: Comparison,
  renames: readonly Rename[],
): Entry[] {
  const sources = keyMapOf(
    renames,
    ({ expected }) => expected,
    ({ checkpoint }) => checkpoint,
  );
  const targets = keyMapOf(
    renames,
    ({ checkpoint }) => checkpoint,
    ({ expected }) => expected,
  );
  // A loader that only looks names up never passes a stored key by.
  const mayPassBy = objects || matchesBy === "paths";
  const passedBy = new Set<string>();
  for (const { wanted, stored } of mayPassBy ? rows : [])
    if (stored?.key !== wanted.key && checkpoint.tensors.has(wanted.key)) passedBy.add(wanted.key);
  const variableOf = ({ key }: StoredTensor) => objects?.stored.get(key)?.variable;
  return rows
    .map(({ status, wanted, stored }) =>
      entryOf(status, wanted, stored, wanted.variable, sources.get(wanted.key)),
    )
    .concat(
      unused
        // One entry a key: a stored key that the object graph bypasses is already listed as wanted.
        .filter(({ key }) => passedBy.size === 0 || !passedBy.has(key))
        .map((stored) =>
          entryOf("unused", undefined, stored, variableOf(stored), targets.get(stored.key)),
        ),
    );
}
