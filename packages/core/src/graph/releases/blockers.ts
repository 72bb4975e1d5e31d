// Each loader's rules for what it refuses. test/fixtures/runtime holds what the real ones did.

import type { AskedLoader } from "../../report/types.js";
import type { GraphNode } from "../reading/graph-def.js";
import { minorRelease } from "./history.js";
import { CONTRIB, isLibraryNamed, type OpLibrary, opLibraries } from "./libraries.js";
import { serversLinking } from "./model-server.js";
import { compareReleases, inSpans } from "./spans.js";
import type { Demand, Survey } from "./survey.js";

export interface Target {
  /** One of `history.releases`. */
  release: string;
  loader: AskedLoader;
  /** The op libraries that it has, as a user names them. */
  libraries: readonly string[];
}

export interface Blocker extends Demand {
  code: "op-too-new" | "attr-too-new" | "op-removed" | "op-needs-library";
  /** For "too new", the first later release that has it; for "removed", the last earlier one. */
  nearest: string | undefined;
  /** Undefined for an op of no library that we know. */
  library: OpLibrary | undefined;
  /** For an op of a library, the releases of TF Serving that have it built in. */
  servers?: readonly string[];
}

/** These build the graph in Python, and a node's attributes are examined only when it runs. */
const IMPORTS_IN_PYTHON = "1.0-1.7";
/** These forget the graph's producer, which is what a deprecation is compared with. */
const FORGETS_PRODUCER = "1.4-1.7";
/** These leave a function alone until it runs. */
const INSTANTIATES_LAZILY = "1.0-1.13";

/** Which of a demand's nodes the loader trips over, in loading or in running. */
function examinedBy(demand: Demand, survey: Survey, { release, loader }: Target) {
  const { usage } = survey;
  const inPython = loader === "python";
  const isTop = (node: GraphNode) => node.functionName === undefined;
  if (inPython && survey.hasObjects && !release.startsWith("1."))
    return (node: GraphNode) => !isTop(node);
  if (demand.kind === "op") {
    const isImported = inSpans(INSTANTIATES_LAZILY, release) ? isTop : usage.hasShapesInferred;
    return (node: GraphNode) => isTop(node) || isImported(node) || usage.runs(node);
  }
  if (demand.kind === "deprecated") {
    return (node: GraphNode) => isTop(node) && !(inPython && inSpans(FORGETS_PRODUCER, release));
  }
  if (inPython && demand.atDefault && survey.definesOps) {
    return (node: GraphNode) => !isTop(node) && usage.runs(node);
  }
  const checksUnused = !(inPython && demand.kind === "attr" && inSpans(IMPORTS_IN_PYTHON, release));
  return (node: GraphNode) => (isTop(node) && checksUnused) || usage.runs(node);
}

/** Any name that is no known library's stands for the user's own ops. */
function hasLibrary(library: OpLibrary | undefined, names: readonly string[]): boolean {
  if (library) return names.some((name) => isLibraryNamed(library, name));
  return names.some((name) => !opLibraries.some((known) => isLibraryNamed(known, name)));
}

function byAge(demand: Demand, having: readonly string[], release: string): Blocker {
  const later = having.find((each) => compareReleases(each, release) > 0);
  const earlier = having.findLast((each) => compareReleases(each, release) < 0);
  const isRemoved = demand.kind === "deprecated" || (!later && earlier !== undefined);
  const tooNew = demand.attr === undefined ? "op-too-new" : "attr-too-new";
  const [code, nearest] = isRemoved
    ? (["op-removed", earlier] as const)
    : ([tooNew, later] as const);
  return { ...demand, code, nearest, library: undefined };
}

/** Why the target lacks what is demanded; undefined if one of its libraries supplies it. */
export function explainLack(
  demand: Demand,
  { history }: Pick<Survey, "history">,
  { release, libraries, loader }: Omit<Target, "loader"> & Partial<Target>,
  writer?: string,
): Blocker | undefined {
  const { op, kind, lackedBy } = demand;
  const core = history.except(history.releasesWithOp(op), lackedBy);
  if (kind !== "op") return byAge(demand, core, release);
  const library = history.libraryOf(op);
  const servers = serversLinking(op, history);
  const contrib = history.releasesWithContribOp(op);
  const fromFuture =
    !library && writer !== undefined && compareReleases(writer, history.newest) > 0;
  const supplies = library?.id === CONTRIB ? contrib.includes(release) : core.length === 0;
  const needsLibrary: Blocker = {
    ...demand,
    code: "op-needs-library",
    nearest: undefined,
    library,
    servers,
  };
  const isLinked = loader === "serving" && servers.includes(release);
  if (supplies && !fromFuture)
    return isLinked || hasLibrary(library, libraries) ? undefined : needsLibrary;
  if (core.length > 0 || fromFuture) return byAge(demand, core, release);
  return hasLibrary(library, libraries)
    ? { ...byAge(demand, contrib, release), library }
    : needsLibrary;
}

export function writerRelease({ metaGraph }: Survey): string | undefined {
  return minorRelease(metaGraph.tensorflowVersion ?? "");
}

function lacks(survey: Survey, target: Target, isWanted: (demand: Demand) => boolean): Blocker[] {
  const writer = writerRelease(survey);
  return survey.demands
    .filter((demand) => demand.lackedBy.includes(target.release) && isWanted(demand))
    .map((demand) => explainLack(demand, survey, target, writer))
    .filter((blocker) => blocker !== undefined)
    .filter((blocker) => blocker.nodes.some(examinedBy(blocker, survey, target)));
}

/** Everything in the nodes that stops the target from loading the graph and running its signatures. */
export function blockersOf(survey: Survey, target: Target): Blocker[] {
  const { ignoresUnknownAttrs } = survey.history.facts(target.release);
  return lacks(survey, target, ({ kind }) => !(kind === "attr" && ignoresUnknownAttrs));
}

/** Attributes with a value of their own that the target does not know, and silently leaves out. */
export function ignoredAttrs(survey: Survey, target: Target): Blocker[] {
  if (!survey.history.facts(target.release).ignoresUnknownAttrs) return [];
  return lacks(survey, target, ({ kind, atDefault }) => kind === "attr" && !atDefault);
}

/** Whether the graph's own `min_consumer` or `bad_consumers` rules this release out. */
export function refusesConsumer({ metaGraph, history }: Survey, release: string): boolean {
  const { graphVersion } = history.facts(release);
  const { minConsumer, badConsumers } = metaGraph.graph;
  return minConsumer > graphVersion || badConsumers.includes(graphVersion);
}
