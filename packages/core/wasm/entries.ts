import { failed, position, readEnd, readVarint, seek, skipField, take } from "./cursor";

// Byte offsets in a row of doubles; src/wasm/index-block.ts reads the same layout.
const DTYPE = 0;
const SHARD = 8;
const OFFSET = 16;
const SIZE = 24;
const CHECKSUM = 32;
const FIRST_DIMENSION = 40;
const RANK = 48;
const SLICED = 56;
const ELEMENTS = 64;
const ROW_BYTES = 72;

let nextDimension: usize = 0;

function readDimension(limit: usize): f64 {
  let size: i64 = 0;
  while (position < limit && !failed) {
    const tag = readVarint(limit);
    if (tag == 0x08) size = i64(readVarint(limit));
    else skipField(tag, limit);
  }
  return f64(size);
}

function readShape(limit: usize, row: usize): void {
  while (position < limit && !failed) {
    const tag = readVarint(limit);
    if (tag == 0x12) {
      const size = readDimension(readEnd(limit));
      const isSound = size >= 0 && size <= f64.MAX_SAFE_INTEGER;
      store<f64>(row + ELEMENTS, isSound ? load<f64>(row + ELEMENTS) * size : NaN);
      store<f64>(nextDimension, size);
      nextDimension += 8;
      store<f64>(row + RANK, load<f64>(row + RANK) + 1);
    } else skipField(tag, limit);
  }
}

function readEntry(limit: usize, row: usize): void {
  while (position < limit && !failed) {
    const tag = readVarint(limit);
    if (tag == 0x08) store<f64>(row + DTYPE, f64(i64(readVarint(limit))));
    else if (tag == 0x12) readShape(readEnd(limit), row);
    else if (tag == 0x18) store<f64>(row + SHARD, f64(i64(readVarint(limit))));
    else if (tag == 0x20) store<f64>(row + OFFSET, f64(i64(readVarint(limit))));
    else if (tag == 0x28) store<f64>(row + SIZE, f64(i64(readVarint(limit))));
    else if (tag == 0x35) {
      const start = take(4, limit);
      if (!failed) store<f64>(row + CHECKSUM, f64(load<u32>(start)));
    } else {
      if (tag == 0x3a) store<f64>(row + SLICED, 1);
      skipField(tag, limit);
    }
  }
}

/**
 * Decodes the values of records `first` up to `count` as bundle entries. Dimensions go back to
 * back to `dimensions`, which needs a double for every two bytes of the block. Returns how many
 * there are, or -1 if a record is malformed.
 */
export function decodeEntries(
  block: usize,
  spans: usize,
  first: i32,
  count: i32,
  rows: usize,
  dimensions: usize,
): i32 {
  nextDimension = dimensions;
  for (let record = first; record < count; record++) {
    const span = spans + usize(record) * 12;
    const row = rows + usize(record) * ROW_BYTES;
    memory.fill(row, 0, ROW_BYTES);
    store<f64>(row + ELEMENTS, 1);
    store<f64>(row + FIRST_DIMENSION, f64((nextDimension - dimensions) >>> 3));
    seek(block + load<u32>(span, 4));
    readEntry(block + load<u32>(span, 8), row);
    if (failed) return -1;
  }
  return i32((nextDimension - dimensions) >>> 3);
}
