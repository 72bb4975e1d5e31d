import { unique } from "../../base/collections.js";
import { listed } from "../../base/wording.js";
import type { GraphFile } from "../../graph/reading/graph-file.js";
import type { MetaGraph } from "../../graph/reading/meta-graph.js";
import {
  type Blocker,
  blockersOf,
  ignoredAttrs,
  refusesConsumer,
  type Target,
} from "../../graph/releases/blockers.js";
import { loadOpHistory, minorRelease } from "../../graph/releases/history.js";
import { compareReleases } from "../../graph/releases/spans.js";
import { type Survey, surveyGraph } from "../../graph/releases/survey.js";
import { finding } from "../../report/build.js";
import type { RuntimeSummary } from "../../report/runtime.js";
import type { AskedLoader, Finding } from "../../report/types.js";
import { type Diagnosis, merge } from "../diagnosis.js";
import { defaultsAtRisk, kernelsAtOdds, momentsRefused, softmaxRefused } from "./after-load.js";
import {
  blockerFindings,
  evidenceOf,
  type Setting,
  serversWith,
  subjectOf,
  upgrade,
} from "./blocker-findings.js";
import { optimizerNotRevived } from "./keras-optimizer.js";
import { deviceBound, pythonCallbacks } from "./portability.js";
import { raisedFor } from "./raised.js";
import { type Timeline, timelineOf } from "./timeline.js";

export interface RuntimeQuestion {
  graphFile: GraphFile;
  metaGraph: MetaGraph;
  /** The release to judge for, as typed. */
  runtime?: string;
  /** Op libraries that the runtime has. */
  libraries: readonly string[];
  loader?: AskedLoader;
}

const asWarning = (each: Finding): Finding => ({ ...each, severity: "warning" });

function settingFor(
  { usage }: Survey,
  { release, loader }: Target,
  { loading }: Timeline,
): Setting {
  const enough = loading.find((each) => compareReleases(each, release) > 0);
  return {
    runtime: `TensorFlow ${release}`,
    isServer: loader === "serving",
    enough,
    lacksContrib: !release.startsWith("1."),
    usage,
  };
}

function consumerRefused(
  survey: Survey,
  release: string,
  { enough }: Setting,
): Diagnosis | undefined {
  if (!refusesConsumer(survey, release)) return undefined;
  const { minConsumer } = survey.metaGraph.graph;
  const { graphVersion } = survey.history.facts(release);
  const tooOld = minConsumer > graphVersion;
  const rule = tooOld
    ? `asks for version ${minConsumer} or later (min_consumer)`
    : "lists that among its bad_consumers";
  return {
    tensorflowError: tooOld
      ? `GraphDef min consumer version ${minConsumer} above current version ${graphVersion}`
      : `GraphDef disallows consumer version ${graphVersion}`,
    findings: [
      finding({
        code: "op-too-new",
        title: `The graph itself rules out TensorFlow ${release}`,
        evidence: [
          `TensorFlow ${release} has graph version ${graphVersion}, and the graph ${rule}.`,
        ],
        fixes: [upgrade(enough)],
      }),
    ],
  };
}

function silentlyIgnored(survey: Survey, target: Target): Finding[] {
  const ignored = ignoredAttrs(survey, target);
  if (ignored.length === 0) return [];
  const latest = ignored
    .flatMap(({ nearest }) => nearest ?? [])
    .sort(compareReleases)
    .at(-1);
  return [
    finding({
      code: "attr-too-new",
      severity: "warning",
      title: `TensorFlow ${target.release} ignores ${listed(ignored.map(subjectOf))}`,
      evidence: [
        ...evidenceOf(ignored, survey.usage),
        "Nothing is raised: the op runs as if the attribute were not set.",
      ],
      fixes: [upgrade(latest)],
      ops: unique(ignored.map(({ op }) => op)),
    }),
  ];
}

/** With no loader named the verdict is Python's, and what stops only the C++ loader is a warning. */
function servingOnly(survey: Survey, target: Target, python: readonly Blocker[]): Finding[] {
  const { release, libraries } = target;
  const further = blockersOf(survey, { ...target, loader: "serving" }).filter(
    ({ nodes }) => !python.some((known) => known.nodes === nodes),
  );
  if (further.length === 0) return [];
  const setting = settingFor(survey, target, timelineOf(survey, "serving", libraries));
  return blockerFindings(further, { ...setting, loader: `the C++ loader of ${release}` }).map(
    (each) => ({
      ...asWarning(each),
      evidence: [
        ...each.evidence,
        "Python gets past this; Serving and the Java, Go and C# bindings do not (--loader serving).",
      ],
      loaders: ["serving"],
    }),
  );
}

const isBuiltIn = ({ servers }: Blocker, { loader, release }: Target) =>
  loader === "serving" && servers?.includes(release);

function builtIntoServer({ fromLibraries }: Timeline, target: Target): Diagnosis | undefined {
  const linked = fromLibraries.filter((each) => isBuiltIn(each, target));
  if (linked.length === 0) return undefined;
  const names = listed(unique(linked.map(({ library }) => library?.name ?? "")));
  return {
    findings: [],
    notes: [
      `The model needs ops of ${names}, which TF Serving ${serversWith(linked)} has built in. The Java, Go, C# and Rust bindings do not have them: --loader c-api judges for those.`,
    ],
    notChecked: [`Whether the server's version of ${names} is recent enough for each op.`],
  };
}

function againstRelease(
  survey: Survey,
  target: Target,
  timeline: Timeline,
  bothLoaders: boolean,
): Diagnosis {
  const blockers = blockersOf(survey, target);
  const setting = settingFor(survey, target, timeline);
  const atLoad = {
    tensorflowError: raisedFor(blockers, survey, target),
    findings: blockerFindings(blockers, setting),
  };
  const { release } = target;
  return merge(
    consumerRefused(survey, release, setting),
    atLoad,
    optimizerNotRevived(survey.metaGraph, target),
    softmaxRefused(survey, release, setting),
    momentsRefused(survey, release, setting),
    {
      findings: [
        ...silentlyIgnored(survey, target),
        ...defaultsAtRisk(survey, release),
        ...kernelsAtOdds(survey, release),
        ...(bothLoaders ? servingOnly(survey, target, blockers) : []),
      ],
      notChecked: ["Whether the runtime has a kernel for each op and type."],
    },
  );
}

/** With no release named, only what would stop a fresh install is worth a warning. */
function againstAnyRelease(survey: Survey, target: Target, timeline: Timeline): Diagnosis {
  const setting = settingFor(survey, target, timeline);
  const fromLibraries = timeline.fromLibraries.filter((each) => !isBuiltIn(each, target));
  const outdated = blockersOf(survey, target).filter(({ code }) => code !== "op-needs-library");
  return merge(
    {
      findings: blockerFindings(fromLibraries, { ...setting, lacksContrib: false }).map(asWarning),
    },
    { findings: blockerFindings(outdated, setting).map(asWarning) },
    { findings: consumerRefused(survey, target.release, setting)?.findings.map(asWarning) ?? [] },
    { findings: optimizerNotRevived(survey.metaGraph, target)?.findings.map(asWarning) ?? [] },
  );
}

/** Which releases load this graph, and what blocks the one asked about. */
export async function diagnoseRuntime(
  question: RuntimeQuestion,
): Promise<Diagnosis & { runtime: RuntimeSummary }> {
  const { graphFile, metaGraph, runtime, libraries, loader = "python" } = question;
  const history = await loadOpHistory();
  const release = runtime === undefined ? history.newest : history.resolve(runtime);
  const survey = surveyGraph(metaGraph, history);
  const target = { release, loader, libraries };
  const timeline = timelineOf(survey, loader, libraries);
  const bothLoaders = graphFile.kind === "saved-model" && !question.loader;
  const notes = [];
  if (runtime !== undefined && minorRelease(runtime) !== release) {
    notes.push(`Judged for ${release}, the newest release that ckptdiff knows.`);
  }
  if (runtime !== undefined && bothLoaders) {
    notes.push(
      "Ops were judged for Python's loader; --loader serving judges them for the C++ one.",
    );
  }
  return {
    ...merge(
      runtime === undefined
        ? againstAnyRelease(survey, target, timeline)
        : againstRelease(survey, target, timeline, bothLoaders),
      builtIntoServer(timeline, target),
      { findings: [...deviceBound(survey), ...pythonCallbacks(survey)], notes },
    ),
    runtime: timeline.summary,
  };
}
