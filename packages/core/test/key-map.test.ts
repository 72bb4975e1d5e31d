import assert from "node:assert";
import fc from "fast-check";
import { test } from "vitest";
import { KeyMap, keyMapOf } from "../src/base/key-map.js";

const key = fc.stringMatching(/^[abé/]{0,4}$/);
const step = fc.tuple(fc.constantFrom("get", "get", "get", "has", "has", "set", "delete"), key);

test("it answers as a Map does, whatever the order of keys and questions", () => {
  fc.assert(
    fc.property(
      fc.uniqueArray(key),
      fc.array(key, { size: "large" }),
      fc.array(step),
      (first, asked, steps) => {
        const [ours, real] = [new KeyMap(), new Map()];
        const both = (act) => assert.deepStrictEqual(act(ours), act(real));
        for (const [at, each] of first.toSorted().entries()) both((map) => map.set(each, at).size);
        for (const each of [...first.toSorted(), ...asked.toSorted(), ...asked])
          both((map) => [map.get(each), map.has(each)]);
        for (const [method, each] of steps) {
          both((map) => (method === "set" ? map.set(each, -1).size : map[method](each)));
          both((map) => [[...map.keys()], [...map.values()]]);
        }
        both((map) => [...map]);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

test("made from a list, it keeps the last value of a key, in or out of order", () => {
  fc.assert(
    fc.property(fc.array(key), fc.boolean(), key, (keys, isSorted, other) => {
      const entries = (isSorted ? keys.toSorted() : keys).map((each, at) => [each, at]);
      const ours = keyMapOf(
        entries,
        ([each]) => each,
        ([, at]) => at,
      );
      const real = new Map(entries);
      const answers = (map) => [map.size, [...keys, other].map((each) => map.get(each)), [...map]];
      assert.deepStrictEqual(answers(ours), answers(real));
    }),
    { seed: 1, numRuns: 200 },
  );
});
