// V8 drops a cache that it dislikes without a word, and the command is then merely slower.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ckptdiff, scratchFolder } from "../support/cli.js";

const HOOK = `const vm = require("node:vm");
vm.Script = class extends vm.Script {
  constructor(...given) {
    super(...given);
    console.error(this.cachedDataRejected === false ? "cached" : given[1].filename.split(/[\\\\/]/).at(-1));
  }
};`;

test("but for its few first lines, a diagnosis starts from the code cache", () => {
  const hook = join(scratchFolder(), "hook.cjs");
  writeFileSync(hook, HOOK);
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(hook)}` };
  const { stderr } = ckptdiff(["examples/built-twice/graph.meta", "examples/built-twice/run"], {
    env,
  });
  expect(new Set(stderr.trimEnd().split("\n"))).toEqual(new Set(["main.cjs", "cached"]));
});
