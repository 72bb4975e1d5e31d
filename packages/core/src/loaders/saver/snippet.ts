// The Python that restores everything a name-based checkpoint can give this graph.
import { KeyMap } from "../../base/key-map.js";
import { pythonString } from "../../base/quoting.js";
import { counted } from "../../base/wording.js";
import { pythonFix } from "../../report/build.js";
import type { Fix } from "../../report/types.js";
import type { Salvage } from "../rule.js";
import type { SaverGraph } from "./index.js";
import { type Part, renamePart, skipPart } from "./name-code.js";

const UNRESTORABLE = [
  "variables-missing",
  "optimizer-state-missing",
  "moving-average-missing",
  "output-size-changed",
  "shape-transposed",
  "shape-mismatch",
  "dtype-mismatch",
];

const READ_REPORT = [
  "# report.json is the output of this ckptdiff command with --json.",
  'findings = json.load(open("report.json"))["findings"]',
];
const RENAMES_FROM_REPORT: Part = {
  setup: [
    'pairs = [pair for f in findings for pair in f["renames"] + f.get("guesses", [])]',
    'renames = {pair["expected"]: pair["checkpoint"] for pair in pairs}',
  ],
  expression: "renames.get(name, name)",
};
const SKIP_FROM_REPORT: Part = {
  setup: [
    `unfit = ${JSON.stringify(UNRESTORABLE).replaceAll(",", ", ")}`,
    'skip = {key for f in findings if f["code"] in unfit for key in f["keys"]}',
  ],
  expression: "name not in skip",
};

/** Undefined where no one Saver can do it, as when one source fills several variables. */
export function restoreWhatFits(
  { comparison, wanted, isWeight, sourceOf }: Salvage,
  { tf1, plainSaver }: SaverGraph,
): Fix | undefined {
  const [sources, read] = [new KeyMap<string>(), new KeyMap<true>()];
  // A Saver takes a partitioned variable's key from the variable, whatever its dictionary says.
  const partitioned = new Set(
    comparison.rows.filter(({ wanted }) => wanted.slices?.length).map(({ wanted }) => wanted.key),
  );
  const skipped: string[] = [];
  for (const tensor of wanted) {
    const source = sourceOf(tensor);
    if (!source?.fits) skipped.push(tensor.key);
    else if (source.renamed && partitioned.size > 0 && partitioned.has(tensor.key))
      return undefined;
    else {
      sources.set(tensor.key, source.key);
      read.set(source.key, true);
    }
  }
  if (sources.size === 0 || read.size < sources.size) return undefined;

  const rename = renamePart(sources) ?? RENAMES_FROM_REPORT;
  const state = new Set(wanted.filter((each) => !isWeight(each)).map(({ key }) => key));
  const skip = skipPart(skipped, sources.keys(), state) ?? SKIP_FROM_REPORT;
  const fromReport = rename === RENAMES_FROM_REPORT || skip === SKIP_FROM_REPORT;
  const body = [
    ...(fromReport ? READ_REPORT : []),
    ...rename.setup,
    ...skip.setup,
    plainSaver
      ? `var_list = {v.op.name: v for v in ${tf1}.global_variables()}`
      : "# var_list maps each key to its variable, or its list of parts, as your Saver does now.",
    ...(skip.expression
      ? [`var_list = {name: v for name, v in var_list.items() if ${skip.expression}}`]
      : []),
    ...(rename.expression === "name"
      ? []
      : [`var_list = {${rename.expression}: v for name, v in var_list.items()}`]),
    ...(skipped.length > 0 ? [`sess.run(${tf1}.global_variables_initializer())`] : []),
    `${tf1}.train.Saver(var_list).restore(sess, ${pythonString(comparison.checkpoint.prefix)})`,
  ];
  const modules = [
    ...(fromReport ? ["json"] : []),
    ...(rename.usesRe || skip.usesRe ? ["re"] : []),
  ];
  const how =
    rename.expression === "name" ? "Restore what fits" : "Restore through the checkpoint's names";
  const title =
    skipped.length > 0
      ? `${how}; ${counted(skipped.length, "variable starts", "variables start")} afresh`
      : how;
  return pythonFix(title, ...(modules.length ? [`import ${modules.join(", ")}`] : []), ...body);
}
