import fc from "fast-check";
import { expect, test } from "vitest";
import { crc32c, joinCrcs } from "../../src/wasm/crc32c.js";

function bitByBit(bytes, seed) {
  let crc = ~seed;
  for (let at = 0; at < bytes.length; at++) {
    crc ^= bytes[at];
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (-(crc & 1) & 0x82f63b78);
  }
  return ~crc >>> 0;
}

const noise = Uint8Array.from(
  { length: 600_000 },
  (_, at) => Math.imul(at * at + 1, 0x9e3779b1) >>> 24,
);

test("gives the standard check value", () => {
  expect(crc32c(new TextEncoder().encode("123456789"))).toBe(0xe3069283);
});

test("folding agrees with the definition at every length around its thresholds", () => {
  for (const threshold of [0, 2 * 209 * 16, 16384 + 209 * 16, 2 ** 18]) {
    for (let length = Math.max(threshold - 2, 0); length < threshold + 70; length++) {
      const bytes = noise.subarray(0, length);
      expect(crc32c(bytes), `length ${length}`).toBe(bitByBit(bytes, 0));
    }
  }
});

test("continues any seed, and joins any two runs", () => {
  const size = fc.nat(noise.length / 2);
  fc.assert(
    fc.property(size, size, (cut, rest) => {
      const [first, second] = [noise.subarray(0, cut), noise.subarray(cut, cut + rest)];
      const whole = bitByBit(noise.subarray(0, cut + rest), 0);
      expect(crc32c(second, crc32c(first))).toBe(whole);
      expect(joinCrcs(crc32c(first), crc32c(second), rest)).toBe(whole);
    }),
    { numRuns: 30 },
  );
});
