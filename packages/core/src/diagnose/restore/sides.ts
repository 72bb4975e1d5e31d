// The two sides of a comparison as the pairing sees them.

import { groupBy } from "../../base/collections.js";
import { keyMapOf } from "../../base/key-map.js";
import type { ComparedKey, Comparison } from "../../model/comparison.js";
import { displayName } from "../../model/object-keys.js";
import type { ObjectValue } from "../../model/object-values.js";
import type { Item } from "../pairing/types.js";
import { type Keyed, namedTensors, objectTensors, type Tensor } from "../vocabulary/roles.js";

export interface Sides {
  comparison: Comparison;
  wanted: Tensor[];
  stored: Tensor[];
  rows: Map<string, ComparedKey>;
  /** What the loader reads for a wanted tensor. */
  readBy(item: Item): Tensor | undefined;
}

function describe(
  tensors: Keyed[],
  values: ReadonlyMap<string, ObjectValue> | undefined,
  byName: boolean,
  separator: string,
): Tensor[] {
  if (!values?.size)
    return namedTensors(tensors, (key) =>
      separator === "/" ? key : displayName(key).replaceAll(separator, "/"),
    );
  const asObjects = objectTensors(tensors, values);
  if (!byName)
    return asObjects.map((tensor) => ({ ...tensor, ownName: values.get(tensor.key)?.variable }));
  // The other side knows only variables' names. Unnamed variables all share one, which says nothing.
  const owners = groupBy(values.values(), ({ variable }) => variable);
  return asObjects.map((tensor) => {
    const name = values.get(tensor.key)?.variable ?? "";
    return name && owners.get(name)?.length === 1 ? { ...tensor, path: name.split("/") } : tensor;
  });
}

export function sidesOf(comparison: Comparison): Sides {
  const { checkpoint, unused, objects, matchesBy, separator } = comparison;
  const rows = keyMapOf(
    comparison.rows,
    ({ wanted }) => wanted.key,
    (row) => row,
  );
  const read = new Set<string>();
  for (const { stored } of comparison.rows) if (stored) read.add(stored.key);
  const asked = comparison.rows.map((row) => row.wanted);
  // `unused` is in the store's order.
  let next = 0;
  const held = (read.size > 0 ? [...checkpoint.tensors.values()] : unused).filter((tensor) => {
    const isUnused = tensor === unused[next];
    if (isUnused) next++;
    return isUnused || read.has(tensor.key);
  });
  const wanted = describe(asked, objects?.wanted, matchesBy === "names", separator);
  const stored = describe(held, objects?.stored, matchesBy === "names", separator);
  asked.forEach(({ order }, at) => {
    if (order !== undefined) (wanted[at] as Tensor).order = order;
  });
  const byKey = new Map<string | undefined, Tensor>();
  for (const tensor of held.length > unused.length ? stored : [])
    if (read.has(tensor.key)) byKey.set(tensor.key, tensor);
  const readBy = ({ key }: Item) =>
    byKey.size > 0 ? byKey.get(rows.get(key)?.stored?.key) : undefined;
  return { comparison, wanted, stored, rows, readBy };
}
