// The module allocates nothing: JavaScript lays out every buffer from `heapStart()` on.
export { crc32c, joinCrcs } from "./crc32c";
export { compare } from "./difference";
export { decodeEntries } from "./entries";
export { countBins } from "./histogram";
export { countNonFinite } from "./non-finite";
export { measure } from "./statistics";
export { expandBlock, firstUnordered, measureBlock, quoteKeys } from "./table-block";
export { byteValues, widen } from "./widen";

export function heapStart(): usize {
  return (__heap_base + 63) & ~63;
}
