import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { buildProgram } from "../../packages/cli/src/program.js";
import { check, diff, explain, fix, inspect } from "../../packages/core/src/node.js";
import { generatedDocs } from "../../scripts/generated-docs.js";
import { ckptdiff, root, scratchFolder } from "../support/cli.js";
import { schemaFaults } from "../support/schema.js";

const read = (path) => readFileSync(join(root, path), "utf8");
const pages = [
  "README.md",
  ...readdirSync(join(root, "docs")).flatMap((name) =>
    name.endsWith(".md") ? `docs/${name}` : [],
  ),
];
const blocks = (page, language) =>
  [...read(page).matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, each, text]) =>
    each === language ? text : [],
  );
const wordsOf = (line) =>
  [...line.replace(/\s+#.*/, "").matchAll(/'([^']*)'|"([^"]*)"|(\S+)/g)].map(
    ([, a, b, c]) => a ?? b ?? c,
  );

const transcripts = pages.flatMap((page) =>
  blocks(page, "console").flatMap((text) => text.split(/^\$ /m).slice(1)),
);
const commands = pages.flatMap((page) =>
  blocks(page, "sh").flatMap((text) => text.match(/^ckptdiff .*/gm) ?? []),
);

test.for(
  transcripts.map((text) => [
    text.slice(0, text.indexOf("\n")),
    text.slice(text.indexOf("\n") + 1),
  ]),
)("%s prints what the docs show", ([command, output]) => {
  expect(ckptdiff(wordsOf(command).slice(1)).stdout.trimEnd()).toBe(output.trimEnd());
});

test.for(commands.filter((line) => / examples\//.test(line) && !/ view | -o | --npy /.test(line)))(
  "%s gives an answer",
  (line) => {
    // A crash exits with 1 too, but prints no answer and leaves its trace on standard error.
    const { status, stdout, stderr } = ckptdiff(wordsOf(line).slice(1));
    expect(stderr).toBe("");
    expect(stdout).not.toBe("");
    expect(status).toBe(/^✗|"verdict": ?"fails"/.test(stdout) ? 1 : 0);
  },
);

test("every flag in a documented command exists", () => {
  const program = buildProgram();
  const flagsOf = (name) =>
    program.commands.find((command) => command.name() === name)?.options.map(({ long }) => long);
  const unknown = commands.flatMap((line) => {
    const words = wordsOf(line.split(" -- ")[0]);
    return words.filter(
      (word) => /^--\w/.test(word) && !(flagsOf(words[1]) ?? flagsOf("diff")).includes(word),
    );
  });
  expect(commands.length).toBeGreaterThan(10);
  expect(unknown).toEqual([]);
});

test("the library's example prints what its comments say", () => {
  const [program] = blocks("docs/library.md", "js");
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", program], {
    cwd: root,
    encoding: "utf8",
  });
  expect(printed.trimEnd().split("\n")).toEqual(
    [...program.matchAll(/\/\/ (.*)/g)].map(([, comment]) => comment),
  );
});

test.for(pages)("the links in %s lead somewhere", (page) => {
  const anchorsOf = (path) =>
    (read(path).match(/^#+ .*/gm) ?? []).map((line) =>
      line
        .replace(/^#+ |[^\w -]/g, "")
        .toLowerCase()
        .replaceAll(" ", "-"),
    );
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(
    ([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test.for(Object.keys(generatedDocs))("%s is up to date (npm run docs)", (path) => {
  expect(read(path)).toBe(generatedDocs[path]());
});

test("the schema describes every field of real answers", async () => {
  const [graph, run] = ["graph.meta", "run"].map((name) => join(root, "examples/fine-tune", name));
  const answers = [
    () => diff(run, run, { values: true }),
    () => explain({ text: "KeyError: 'BatchMatMulV2'" }),
    () => inspect(run, { stats: true }),
    () => inspect(run, { key: "logits/bias" }),
    () => inspect(join(root, "examples/no-variables")),
    () => fix({ expected: graph, input: run, output: join(scratchFolder(), "model") }),
  ];
  for (const answer of answers) expect(schemaFaults(await answer())).toEqual([]);
  expect(schemaFaults({ ...(await check(run)), verdict: "fine" })).not.toEqual([]);
});
