import fc from "fast-check";
import { expect, test } from "vitest";
import { encode } from "../src/codecs/protobuf/message-editor.js";
import { NodeSet, parseGraph } from "../src/graph/reading/graph-def.js";

const name = fc.oneof(
  fc.stringMatching(/^[ab/_]{0,4}$/),
  fc.string({ unit: "grapheme", maxLength: 4 }),
  fc.constantFrom(127, 128, 2000).map((length) => "n".repeat(length)),
);
const node = fc.record({ name, op: name, opFirst: fc.boolean() });

function serialize({ name, op, opFirst }) {
  const fields = [encode("Node", { name }), encode("Node", { op })];
  return Buffer.concat(opFirst ? fields.toReversed() : fields);
}

test("a name finds the last node that has it, whatever its length and the order of fields", () => {
  fc.assert(
    fc.property(fc.array(node, { maxLength: 40 }), fc.array(name), (nodes, others) => {
      const set = new NodeSet(encode("GraphDef", { node: nodes.map(serialize) }), "graph.pb");
      const asked = [...nodes.map((each) => each.name), ...others];
      const found = asked.map((each) => set.node(each));
      const positions = asked.map((each) => nodes.findLastIndex(({ name }) => name === each));
      expect(found.map((each) => each?.position ?? -1)).toEqual(positions);
      const ops = ["", "a", "ab", "b_/", "n".repeat(128)];
      expect(set.withOp(ops).map(({ name, op }) => [name, op])).toEqual(
        nodes.filter(({ op }) => ops.includes(op)).map(({ name, op }) => [name, op]),
      );
      expect(set.hasNameStarting("ab")).toBe(nodes.some(({ name }) => name.startsWith("ab")));
      expect(set.nodes.map(({ name, op }) => [name, op])).toEqual(
        nodes.map(({ name, op }) => [name, op]),
      );
      // Walks keep sets of nodes, so each must be one object however it was reached.
      expect(found.every((each, at) => each === set.nodes[positions[at]])).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a graph's other fields are read wherever they lie among its nodes", () => {
  const nodes = ["a", "b"].map((name) => encode("GraphDef", { node: [encode("Node", { name })] }));
  for (const at of [0, 1, 2]) {
    const fields = nodes.toSpliced(at, 0, encode("GraphDef", { versions: { producer: 27 } }));
    const { producer, body } = parseGraph(Buffer.concat(fields), "graph.pb");
    expect([producer, body.nodes.map(({ name }) => name)]).toEqual([27, ["a", "b"]]);
  }
});
