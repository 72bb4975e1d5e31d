import { expect, test } from "vitest";
import { blockerFindings } from "../../src/diagnose/runtime/blocker-findings.js";
import { opLibraries } from "../../src/graph/releases/libraries.js";

const usage = { hasSignatures: true, signaturesNeeding: () => ["predict"], runs: () => true };
const library = opLibraries.find(({ id }) => id === "text");

test.each([
  [3, { code: "op-needs-library", library }],
  [15, { code: "op-needs-library", library }],
  [90, { code: "op-too-new", nearest: "2.4" }],
])("%i ops make a few lines, and all are in ops", (count, reason) => {
  const ops = Array.from({ length: count }, (_, index) => `Split${index}`);
  const blockers = ops.map((op) => ({
    ...reason,
    kind: "op",
    op,
    nodes: [{ name: op }],
  }));
  const [found] = blockerFindings(blockers, {
    runtime: "TensorFlow 2.3",
    lacksContrib: true,
    usage,
  });
  expect(found.ops).toEqual(ops);
  expect(found.evidence).toHaveLength(1);
  expect(found.evidence[0].length).toBeLessThan(500);
});
