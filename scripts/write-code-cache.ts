// Runs the command on the examples, and saves what V8 compiled for that. Its output is of no use.
import { writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import type { Script } from "node:vm";
import { cacheOf, chunkLoader } from "../packages/cli/src/chunk-loader.js";

const KERAS = "examples/old-keras/model.h5";
const QUESTIONS = [
  ["examples/built-twice/graph.meta", "examples/built-twice/run"],
  ["examples/fine-tune/graph.meta", "examples/fine-tune/run", "--verify", "--json"],
  ["examples/built-twice/run", "examples/fine-tune/run", "--values"],
  ["examples/built-twice/graph.meta", "examples/fine-tune/graph.meta", "--graph"],
  ["check", "examples/no-variables"],
  ["inspect", "examples/built-twice/run", "--stats"],
  ["check", KERAS, "--keras", "3"],
  ["diff", KERAS, KERAS],
  ["inspect", KERAS],
  ["explain", "NotFoundError: Key dense_2/kernel not found in checkpoint"],
];

const scripts = new Map<string, Script>();
const require = chunkLoader(new URL("../dist/node/", import.meta.url), (chunk, script) =>
  scripts.set(chunk, script),
);
const { runProgram } = require("./program.cjs") as typeof import("../packages/cli/src/program.js");
// The cache notes which functions reached V8's baseline compiler, and every start would then
// compile those, however little it ran them.
setFlagsFromString("--no-sparkplug");
for (const question of QUESTIONS) {
  await runProgram(question);
  if (process.exitCode === 2) throw new Error(`no answer to: ckptdiff ${question.join(" ")}`);
}
// V8 refuses a cache that was saved under other flags.
setFlagsFromString("--sparkplug");
for (const [chunk, script] of scripts) writeFileSync(cacheOf(chunk), script.createCachedData());
process.exitCode = 0;
