import { CkptdiffError } from "../base/errors.js";
import { type Diagnosis, merge } from "../diagnose/diagnosis.js";
import { globbedStore } from "../diagnose/files/wrong-prefix.js";
import type { FileSystem } from "../io/file-system.js";
import type { TensorStore } from "../model/store.js";
import { withRepairOffers } from "../repair/offers.js";
import { report } from "../report/build.js";
import type { Report } from "../report/types.js";
import { asLoaded } from "../resolve/as-loaded.js";
import { locate } from "../resolve/locate.js";
import type { Located } from "../resolve/located.js";
import { finalFindings, otherFormat } from "./conclude.js";
import { expectationFor, type OpenedExpectation, openExpectation } from "./expectation.js";
import { type JudgedRestore, judge } from "./judge.js";
import {
  checkpointSource,
  diagnosePath,
  type Given,
  locateGiven,
  type OpenedCheckpoint,
  openGraph,
  openStored,
} from "./open-model.js";
import type { DiffOptions } from "./options.js";
import { storedHealth, verifyExpected } from "./stored-health.js";
import { restoreSummary } from "./summary.js";

/** A report together with what it was made from, for jobs that go on from a diff. */
export interface DiffAnalysis {
  report: Report;
  expected?: OpenedExpectation;
  checkpoint?: TensorStore;
  restore?: JudgedRestore;
}

/** Where the second path should lead to a checkpoint and does not, yet nothing is damaged. */
async function noCheckpoint(located: Located, path: string): Promise<Diagnosis | undefined> {
  if (located.checkpoint || located.problems.length > 0) return undefined;
  if (located.savedModelFolder) {
    const { noVariablesToRestore } = await import("../diagnose/files/no-variables.js");
    return noVariablesToRestore(located.savedModelFolder);
  }
  throw new CkptdiffError(
    "usage",
    `${path}: this is a graph with no checkpoint beside it; the order is EXPECTED, then CHECKPOINT`,
    { path },
  );
}

/** The second path stands for a checkpoint alone: it needs no graph, and should not be one. */
function asCheckpoint(located: Located): Located {
  const { primary, graph, checkpoint, savedModelFolder } = located;
  const problems = located.problems.filter(({ kind }) => kind !== "graph-missing");
  if (primary === "graph" && graph && checkpoint && !savedModelFolder) {
    problems.push({
      kind: "not-the-prefix",
      path: graph.path,
      prefix: checkpoint.prefix,
      given: "graph",
    });
  }
  return { ...located, problems };
}

async function diffValues(
  expected: OpenedExpectation,
  stored: TensorStore,
  restore: JudgedRestore,
  options: DiffOptions,
) {
  const own = expected.checkpoint;
  if (!own || own.keras?.container === "config") {
    const path = expected.source?.path;
    throw new CkptdiffError(
      "usage",
      `${path}: a ${own ? "config" : "graph"} holds no values; --values needs two checkpoints`,
      { path },
    );
  }
  const { compareValues } = await import("./values.js");
  return compareValues(own, stored, restore.entries, options);
}

/** The side of a diff that is loaded. */
export interface StoredSide extends OpenedCheckpoint {
  /** As it was given. */
  path: string;
  located: Located;
}

async function locateSide(files: FileSystem, given: Given) {
  return { path: String(given), located: await locateGiven(files, given) };
}

async function opened(
  files: FileSystem,
  side: Pick<StoredSide, "path" | "located">,
): Promise<StoredSide> {
  return { ...side, ...(await openStored(files, side.located.checkpoint)) };
}

export async function openStoredSide(files: FileSystem, given: Given): Promise<StoredSide> {
  return opened(files, await locateSide(files, given));
}

const isBareGraph = ({ graph, checkpoint, savedModelFolder, problems }: Located) =>
  graph && !checkpoint && !savedModelFolder && problems.length === 0;

/** What a restore from one export into another says nothing of. */
async function signaturesBroken(
  files: FileSystem,
  { graphFile }: OpenedExpectation,
  located: Located,
) {
  if (graphFile?.kind !== "saved-model" || !located.savedModelFolder) return undefined;
  const { brokenSignatures } = await import("../diagnose/signatures/index.js");
  return brokenSignatures(graphFile, (await openGraph(files, located.graph, {})).graphFile);
}

export async function analyseDiff(
  files: FileSystem,
  expectedPath: string,
  given: Given,
  options: DiffOptions = {},
): Promise<DiffAnalysis> {
  options.signal?.throwIfAborted();
  const wanted = await asLoaded(files, await locate(files, expectedPath));
  const side = await locateSide(files, given);
  const foreign = otherFormat(wanted, side.located);
  if (foreign) return { report: report({ verdict: "unknown", summary: foreign }) };
  const areGraphs = wanted.graph && !wanted.savedModelFolder && isBareGraph(side.located);
  const graph = options.graph || (areGraphs && !options.signatures);
  if (!graph && !options.signatures) {
    const stored = await opened(files, side);
    const expected = await openExpectation(files, wanted, options);
    const diagnosis = merge(
      expected.diagnosis,
      await signaturesBroken(files, expected, stored.located),
    );
    return diffSides({ ...expected, diagnosis }, stored, options);
  }
  const { diffModels } = await import("./diff-models.js");
  const stored = options.values ? await opened(files, side) : undefined;
  const weights =
    stored && (wanted.checkpoint || stored.checkpoint)
      ? await diffSides(await openExpectation(files, wanted, options), stored, options)
      : undefined;
  const sides: Parameters<typeof diffModels>[1] = [{ path: expectedPath, located: wanted }, side];
  return { report: await diffModels(files, sides, { ...options, graph }, weights?.report) };
}

/** What a user of `--values` may take for checked. */
function leftUnread(expected: OpenedExpectation, stored: Located, options: DiffOptions): string[] {
  return options.values &&
    !options.graph &&
    !options.signatures &&
    (expected.graph || stored.savedModelFolder)
    ? [
        "Whether graphs and signatures differ: --values compares only the variables (--graph, --signatures).",
      ]
    : [];
}

/** `fix` needs a file as EXPECTED, so a running model gets no offer. */
async function withKerasOffer(
  answer: Report,
  { checkpoint }: OpenedExpectation,
  { keras }: JudgedRestore,
  options: DiffOptions,
) {
  if (!checkpoint || !keras?.match || answer.verdict !== "fails") return answer;
  const { withWeightsOffer } = await import("../repair/keras-weights/offer.js");
  return withWeightsOffer(answer, keras.match, (options.keras ?? options.runtime) !== undefined);
}

/** A diff of two sides that are open. The expected one may be a value that no file holds. */
export async function diffSides(
  expected: OpenedExpectation,
  { path, located, checkpoint, diagnosis: unreadable }: StoredSide,
  options: DiffOptions,
): Promise<DiffAnalysis> {
  const expectation = await expectationFor(expected, checkpoint, options);
  const asksNothing = expected.graph?.plan.requests.length === 0;
  const absent =
    asksNothing && located.savedModelFolder ? undefined : await noCheckpoint(located, path);
  const restore = expectation && checkpoint && (await judge(expectation, checkpoint));
  const runtime =
    options.runtime === undefined || restore?.keras
      ? undefined
      : await expected.judgeRuntime?.(options);
  const values =
    options.values && restore && checkpoint && !restore.unknown
      ? await diffValues(expected, checkpoint, restore, options)
      : undefined;
  const ownHealth = options.verify ? await verifyExpected(expected.checkpoint, options) : undefined;
  const found = merge(
    expected.diagnosis,
    runtime,
    diagnosePath(asCheckpoint(located)),
    absent,
    checkpoint && globbedStore(checkpoint),
    unreadable,
    restore,
    await storedHealth(checkpoint, restore?.comparison, options),
    ownHealth,
    values,
    { findings: [], notChecked: leftUnread(expected, located, options) },
  );
  const findings = finalFindings(found.findings);
  const tensorflowError = found.tensorflowError ?? null;
  const unknown = findings.some(({ severity }) => severity === "error")
    ? undefined
    : restore?.unknown;
  const errors = found.findings.filter(({ severity }) => severity === "error");
  const onlyOwnDamage =
    errors.length > 0 && errors.every((each) => ownHealth?.findings.includes(each));
  const isKerasVerdict =
    (!values || restore?.findings.some(({ severity }) => severity === "error")) &&
    errors.every((each) => restore?.findings.includes(each));
  const answer = report({
    summary:
      unknown ??
      (onlyOwnDamage
        ? `The keys match, but ${expected.checkpoint?.prefix} is damaged.`
        : undefined) ??
      (isKerasVerdict ? restore?.keras?.summary : undefined) ??
      restoreSummary(restore?.comparison, findings, tensorflowError !== null, Boolean(values)),
    ...(unknown && { verdict: "unknown" }),
    tensorflowError,
    expected: expected.source,
    checkpoint: checkpointSource(located),
    findings,
    notes: found.notes,
    notChecked: found.notChecked,
    noteKinds: found.noteKinds,
    ...(runtime && { runtime: runtime.runtime }),
    entries: values?.entries ?? restore?.entries ?? [],
    ...(values && { values: values.values }),
  });
  return {
    report: restore?.keras
      ? await withKerasOffer(answer, expected, restore, options)
      : await withRepairOffers(answer, { ...options, graphFile: expected.graphFile }),
    expected,
    checkpoint,
    restore,
  };
}

/** What a program expects against what a checkpoint holds. */
export async function diff(...question: Parameters<typeof analyseDiff>): Promise<Report> {
  return (await analyseDiff(...question)).report;
}
