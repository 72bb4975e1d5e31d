import { join } from "node:path";
import { expect, test } from "vitest";
import { cases, laidOut } from "../../../test/support/cases.js";
import { schemaFaults } from "../../../test/support/schema.js";
import { check, diff } from "../src/node.js";

/** Where several operations fail at once, TensorFlow names whichever ran first: only the kind is fixed. */
const RACING_ERRORS = [
  /^Assign requires shapes of both tensors to match/,
  /^Input to reshape is a tensor/,
  /^Attempting to use uninitialized value/,
  /Could not find variable/,
  /^Error while reading resource variable/,
];
/** These are found before TensorFlow's reader is reached, and each loader words them its own way. */
const PATH_CAUSES = /lfs-pointer|wrong-file-kind/;
const LAYOUT_CAUSES = /serving-layout|variables-folder-missing/;

function expectPredictedError(report, { observed, findings }, folder) {
  const predicted = report.tensorflowError?.replaceAll(folder, "<case>") ?? null;
  if (observed.ok || observed.silent) return expect(predicted).toBeNull();
  const hasError = (codes) =>
    findings.some((label) => label.startsWith("error") && codes.test(label));
  if (hasError(observed.loaders ? LAYOUT_CAUSES : PATH_CAUSES) && !/\.meta\b/.test(observed.error))
    return;
  // Where a state file names a folder that is gone, 1.x raises before the restore is reached.
  if (hasError(/stale-state-file/) && observed.errorType === "NotFoundError") return;
  const raised = [observed, ...Object.values(observed.loaders ?? {})].flatMap(
    ({ error }) => error ?? [],
  );
  const racing = RACING_ERRORS.find((pattern) => pattern.test(predicted));
  const agrees = (error) =>
    racing
      ? RACING_ERRORS.some((pattern) => pattern.test(error))
      : predicted && error.includes(predicted);
  expect(raised.some(agrees), `predicted: ${predicted}\nraised: ${raised.join("\n")}`).toBe(true);
}

function expectTruePairing(report, { renames = {}, ambiguous, guessed }) {
  const [offered, guesses] = ["renames", "guesses"].map((list) =>
    Object.fromEntries(
      report.findings
        .flatMap((each) => each[list] ?? [])
        .map((pair) => [pair.expected, pair.checkpoint]),
    ),
  );
  if (!ambiguous)
    return expect([offered, guesses]).toEqual(guessed ? [{}, renames] : [renames, {}]);
  expect(guesses).not.toEqual({});
  expect(renames).toMatchObject(offered);
  expect(report.findings.flatMap(({ evidence }) => evidence).join(" ")).toContain("Ambiguous");
}

test.for(cases.map((each) => [each.name, each]))("%s", async ([, each]) => {
  const folder = laidOut(each);
  const paths = each.paths.map((path) => join(folder, path));
  const report = await { check, diff }[each.command](...paths, each.options);

  const found = new Set(report.findings.map(({ severity, code }) => `${severity}:${code}`));
  expect([...found].sort()).toEqual(each.findings.toSorted());
  expect(report.verdict).toBe(each.verdict ?? (each.observed.ok ? "ok" : "fails"));
  if (report.verdict !== "unknown") expectPredictedError(report, each, folder);
  expectTruePairing(report, each);

  const accounted = new Set(report.findings.flatMap(({ keys }) => keys));
  const faulty = report.entries.filter(({ status }) => status !== "match" && status !== "unused");
  expect(faulty.filter(({ key }) => !accounted.has(key))).toEqual([]);
  const alternatives = report.findings.filter(({ fixes }) => fixes[0]?.title.startsWith("Or "));
  expect(alternatives, "a first fix is no alternative").toEqual([]);
  expect(JSON.parse(JSON.stringify(report))).toStrictEqual(report);
  expect(schemaFaults(report)).toEqual([]);
});
