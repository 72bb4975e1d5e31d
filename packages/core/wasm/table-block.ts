import { failed, position, readVarint, seek, take } from "./cursor";

/** Where the records stop and the restart offsets begin, or 0 if the block cannot hold them. */
function recordsEnd(block: usize, length: usize): usize {
  if (length < 4) return 0;
  const trailer = (u64(load<u32>(block + length - 4)) + 1) * 4;
  return trailer > u64(length) ? 0 : block + length - usize(trailer);
}

/**
 * Checks a block and writes two doubles to `out`: its number of records, and the size of its keys
 * once their shared prefixes are spelled out. Returns whether the block is well formed.
 */
export function measureBlock(block: usize, length: usize, out: usize): bool {
  const limit = recordsEnd(block, length);
  if (limit == 0) return false;
  let records: u64 = 0;
  let keyBytes: u64 = 0;
  let previousKey: u64 = 0;
  seek(block);
  while (position < limit) {
    const shared = readVarint(limit);
    const suffix = readVarint(limit);
    const value = readVarint(limit);
    take(suffix, limit);
    take(value, limit);
    if (failed || shared > previousKey) return false;
    previousKey = shared + suffix;
    keyBytes += previousKey;
    records++;
  }
  store<f64>(out, f64(records));
  store<f64>(out, f64(keyBytes), 8);
  return true;
}

/**
 * For a block that `measureBlock` accepted, writes the whole keys back to back to `keys`, and to
 * `spans` three u32 a record: the key's end in `keys`, and the value's start and end in the block.
 */
export function expandBlock(block: usize, length: usize, keys: usize, spans: usize): void {
  const limit = recordsEnd(block, length);
  let previousKey = keys;
  let key = keys;
  seek(block);
  for (let span = spans; position < limit; span += 12) {
    const shared = usize(readVarint(limit));
    const suffix = usize(readVarint(limit));
    const value = readVarint(limit);
    memory.copy(key, previousKey, shared);
    memory.copy(key + shared, take(suffix, limit), suffix);
    previousKey = key;
    key += shared + suffix;
    store<u32>(span, key - keys);
    store<u32>(span, take(value, limit) - block, 4);
    store<u32>(span, position - block, 8);
  }
}

/** Of keys that `expandBlock` wrote, the first that does not sort after the one before it, or -1. */
export function firstUnordered(keys: usize, spans: usize, count: i32): i32 {
  let previous: usize = 0;
  for (let record = 1; record < count; record++) {
    const start = usize(load<u32>(spans + usize(record - 1) * 12));
    const length = usize(load<u32>(spans + usize(record) * 12)) - start;
    const previousLength = start - previous;
    const order = memory.compare(keys + previous, keys + start, min(previousLength, length));
    if (order > 0 || (order == 0 && previousLength >= length)) return record;
    previous = start;
  }
  return -1;
}

const QUOTE: u8 = 0x22;
const BACKSLASH: u8 = 0x5c;

/**
 * Writes those keys to `out` as a JSON list, which takes three more bytes for each and one besides.
 * Gives its length, or 0 if there is no key or one holds anything but ASCII that needs no escape.
 */
export function quoteKeys(keys: usize, spans: usize, count: i32, out: usize): usize {
  let from = keys;
  let to = out;
  for (let record = 0; record < count; record++) {
    store<u8>(to++, record == 0 ? 0x5b : 0x2c);
    store<u8>(to++, QUOTE);
    for (const end = keys + usize(load<u32>(spans + usize(record) * 12)); from < end; from++) {
      const byte = load<u8>(from);
      if (byte < 0x20 || byte >= 0x80 || byte == QUOTE || byte == BACKSLASH) return 0;
      store<u8>(to++, byte);
    }
    store<u8>(to++, QUOTE);
  }
  if (count == 0) return 0;
  store<u8>(to++, 0x5d);
  return to - out;
}
