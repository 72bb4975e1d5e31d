// Which releases load a graph, given the op libraries that it plainly needs.
import { unique } from "../../base/collections.js";
import {
  type Blocker,
  blockersOf,
  refusesConsumer,
  writerRelease,
} from "../../graph/releases/blockers.js";
import {
  takesOnlyMatrices,
  unfitBatchNorms,
  unfitSoftmaxes,
} from "../../graph/releases/kernels.js";
import { compareReleases } from "../../graph/releases/spans.js";
import type { Survey } from "../../graph/releases/survey.js";
import type { RuntimeSummary } from "../../report/runtime.js";
import type { AskedLoader } from "../../report/types.js";

export interface Timeline {
  summary: RuntimeSummary;
  /** The releases that load it, oldest first. */
  loading: string[];
  /** The ops that even the release which wrote the graph gets from a library. */
  fromLibraries: Blocker[];
}

/** Stands for whatever library holds the ops that we do not know. */
const OWN_OPS = "custom";

/** A bare graph names no writer, only a graph version, and a frozen one often not even that. */
function likelyWriter(survey: Survey): string {
  const { history, metaGraph } = survey;
  const named = writerRelease(survey);
  const written = named
    ? history.releases.findLast((release) => compareReleases(release, named) <= 0)
    : history.releases.findLast(
        (release) => history.facts(release).graphVersion <= metaGraph.graph.producer,
      );
  return written ?? history.newest;
}

export function timelineOf(
  survey: Survey,
  loader: AskedLoader,
  named: readonly string[],
): Timeline {
  const { history, metaGraph } = survey;
  const fromLibraries = blockersOf(survey, {
    release: likelyWriter(survey),
    loader: loader === "serving" ? "c-api" : loader,
    libraries: named,
  }).filter(({ code }) => code === "op-needs-library");
  // A server has what its release links. Any other library is one that its user must have added.
  const added = fromLibraries.filter(({ servers }) => loader !== "serving" || !servers?.length);
  const libraries = [...named, ...added.map(({ library }) => library?.id ?? OWN_OPS)];
  const softmaxes = unfitSoftmaxes(survey).map(({ node }) => node.op);
  const opsBlocking = (release: string) => [
    ...blockersOf(survey, { release, loader, libraries }).map(({ op }) => op),
    ...(takesOnlyMatrices(release) ? softmaxes : []),
    ...unfitBatchNorms(survey, release).map(({ op }) => op),
  ];
  const loading = history.releases.filter(
    (release) => !refusesConsumer(survey, release) && opsBlocking(release).length === 0,
  );
  const [minimum = null] = loading;
  const before = history.releases[history.releases.indexOf(minimum ?? "") - 1];
  return {
    loading,
    fromLibraries,
    summary: {
      minimum,
      detected: [],
      writtenBy: metaGraph.tensorflowVersion,
      floorOps: before ? unique(opsBlocking(before)) : [],
      ...(added.length > 0 && {
        libraries: unique(
          added.map(({ library }) => library?.name ?? "the model's own op library"),
        ),
      }),
      releases: history.releases.map((release) => ({ release, loads: loading.includes(release) })),
    },
  };
}
