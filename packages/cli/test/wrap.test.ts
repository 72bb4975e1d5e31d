import { expect, test } from "vitest";
import { makeStyle, wrap } from "../src/plain/style.js";

test("wrapping loses no letter and fits the width, however far its lead reaches past the indent", () => {
  const text = "Functional; 160 parameters, 120 trainable; whole model in HDF5";
  for (let length = 0; length < 30; length++) {
    const lead = `${"m".repeat(length)}: `;
    const lines = wrap(makeStyle(40, false), lead, text, 2);
    expect(lines.map((line) => line.trim()).join(" ")).toBe(lead + text);
    expect(lines.filter((line) => line.length > 40)).toEqual([]);
  }
});
