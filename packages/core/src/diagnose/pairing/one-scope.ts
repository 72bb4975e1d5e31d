// The commonest change to a large model moves all of it to another scope, which needs no search.
import { keyMapOf } from "../../base/key-map.js";
import { sameShape } from "../../model/comparison.js";
import type { Item, Link, Pairing } from "./types.js";

/** A few layers show whether the names prove the move. Below `LARGE`, the search is quick too. */
const SAMPLE = 32;
const LARGE = 2_000;

function sharedDepth(items: readonly Item[]): number {
  const first = items[0]?.path ?? [];
  const depth = first.findIndex((text, at) => items.some(({ path }) => path[at] !== text));
  return Math.max(depth, 0);
}

/** Undefined unless the two sides are the same below their outermost scopes. */
export function pairUnderOneScope(
  wanted: readonly Item[],
  stored: readonly Item[],
  search: (wanted: Item[], stored: Item[]) => Pairing,
): Pairing | undefined {
  if (wanted.length < LARGE || wanted.length !== stored.length) return undefined;
  const [ours, theirs] = [sharedDepth(wanted), sharedDepth(stored)];
  // Both sides are listed by key, so an equal inside stands at an equal place.
  const isTwin = (item: Item, at: number) => {
    const other = stored[at] as Item;
    return (
      item.path.length - ours === other.path.length - theirs &&
      item.path.every(
        (text, depth) => depth < ours || text === other.path[depth - ours + theirs],
      ) &&
      !!item.shape &&
      sameShape(item.shape, other.shape ?? [-1])
    );
  };
  if (!wanted.every(isTwin)) return undefined;
  const sample = [...search(wanted.slice(0, SAMPLE), stored.slice(0, SAMPLE)).links.values()];
  const agrees = (link: Link) =>
    !link.guess &&
    link.changes.every(({ kind }) => kind === "scope") &&
    stored[wanted.indexOf(link.wanted)] === link.stored;
  if (sample.length < SAMPLE || !sample.every(agrees)) return undefined;
  const { changes } = sample[0] as Link;
  const links = keyMapOf(
    wanted,
    ({ key }) => key,
    (item, at): Link => ({ wanted: item, stored: stored[at] as Item, changes }),
  );
  return { links, doubts: [] };
}
