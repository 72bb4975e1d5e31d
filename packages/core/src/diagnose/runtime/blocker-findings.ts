// Blockers, whether found in a graph or named by a log, as one finding for each cause.
import { groupBy, unique } from "../../base/collections.js";
import { dtypeName } from "../../base/dtypes.js";
import { shellWord } from "../../base/quoting.js";
import { counted, listed } from "../../base/wording.js";
import type { GraphNode } from "../../graph/reading/graph-def.js";
import type { Blocker } from "../../graph/releases/blockers.js";
import { CONTRIB } from "../../graph/releases/libraries.js";
import { compareReleases } from "../../graph/releases/spans.js";
import type { Usage } from "../../graph/releases/usage.js";
import { advice, finding, pythonFix, shellFix } from "../../report/build.js";
import type { Finding, Fix } from "../../report/types.js";

export interface Setting {
  /** "TensorFlow 1.12", or "this runtime". */
  runtime: string;
  /** Who refuses the graph, where that is only one of the runtime's loaders. */
  loader?: string;
  /** The release to advise: the oldest later one without any of the graph's blockers. */
  enough?: string;
  /** Whether the runtime is known to be 2.x. */
  lacksContrib: boolean;
  /** Whether the runtime is TF Serving, which pip adds nothing to. */
  isServer?: boolean;
  /** Absent when there is no graph. */
  usage?: Usage;
}

/** Past this many, blockers are listed without their nodes. */
const MOST_DETAILED = 4;
/** The rest are in the finding's `ops`. One import mends all of a library's, so few need naming. */
const MOST_LISTED = { versions: 20, library: 3 };

function needOf(nodes: readonly GraphNode[], usage: Usage | undefined): string | undefined {
  if (!usage?.hasSignatures) return undefined;
  const needing = usage.signaturesNeeding(nodes);
  if (needing.length > 0) return `needed by signature ${listed(needing)}`;
  const atLoad = nodes.some((node) => usage.runsAtLoad(node));
  return `no signature needs it${atLoad ? ", but loading runs it" : ""}`;
}

/** "Used by 2 nodes, such as a/b; needed by signature serving_default." */
export function whereUsed(nodes: readonly GraphNode[], usage: Usage): string {
  const [{ name, functionName }] = nodes as [GraphNode];
  const first = functionName ? `${name} in function ${functionName}` : name;
  const where =
    nodes.length > 1 ? `${counted(nodes.length, "node")}, such as ${first}` : `node ${first}`;
  const need = needOf(nodes, usage);
  return `Used by ${where}${need ? `; ${need}` : ""}.`;
}

export function subjectOf({ kind, op, attr, value }: Blocker): string {
  if (kind === "attr") return `${op}.${attr}`;
  if (kind === "default") return `a default for ${op}.${attr}`;
  if (kind === "inputs") return `${op} with ${counted(Number(value), "input")}`;
  if (kind !== "value") return op;
  return `${op} with ${attr}=${typeof value === "number" ? dtypeName(value) : value}`;
}

function history(blocker: Blocker): string {
  const { code, kind, nearest, library, atDefault } = blocker;
  const subject = subjectOf(blocker);
  if (code === "op-needs-library") {
    return library
      ? `${subject} belongs to ${library.name}.`
      : `${subject} is in no TensorFlow release.`;
  }
  if (kind === "deprecated") return `${subject} is deprecated, and refused in a graph this recent.`;
  if (!nearest) return `${subject} is in no release that ckptdiff knows.`;
  const place = library ? `${library.name} of ${nearest}` : nearest;
  if (code === "op-removed") return `${subject} was last in ${place}.`;
  return `${subject} came in ${place}${atDefault ? ", and here holds its default" : ""}.`;
}

export function evidenceOf(blockers: readonly Blocker[], usage?: Usage): string[] {
  const isLibrary = blockers[0]?.code === "op-needs-library";
  if (blockers.length <= (isLibrary && usage?.hasSignatures ? 1 : MOST_DETAILED)) {
    return blockers.map((each) =>
      usage ? `${history(each)} ${whereUsed(each.nodes, usage)}` : history(each),
    );
  }
  const dated = (each: Blocker) =>
    each.nearest
      ? `${subjectOf(each)} (${each.code === "op-removed" ? "until" : "since"} ${each.nearest})`
      : subjectOf(each);
  return Array.from(
    groupBy(blockers, ({ nodes }) => needOf(nodes, usage)),
    ([need, group]) => {
      const subjects = listed(
        unique(group.map(dated)),
        MOST_LISTED[isLibrary ? "library" : "versions"],
      );
      return need ? `${subjects}: ${need}.` : `${subjects}.`;
    },
  );
}

export function upgrade(release: string | undefined): Fix {
  if (!release) return advice("Load it with the TensorFlow that wrote it, or a later one");
  const ceiling = release.startsWith("1.") ? ",<2" : "";
  return shellFix(
    `Load it with TensorFlow ${release} or later (Serving and the bindings carry a TensorFlow of their own)`,
    `pip install "tensorflow>=${release}${ceiling}"`,
  );
}

function tooNewFixes(blockers: readonly Blocker[], { runtime, enough, usage }: Setting): Fix[] {
  const unneeded = usage && blockers.every(({ nodes }) => !nodes.some((node) => usage.runs(node)));
  const strippable = blockers.every(
    ({ kind, atDefault }) => kind === "attr" && atDefault !== false,
  );
  return [
    upgrade(enough ?? blockers[0]?.nearest),
    ...(strippable
      ? [advice("Or, while they hold their defaults, export with strip_default_attrs=True")]
      : []),
    ...(unneeded
      ? [advice("Or export only what the signatures need: none of these nodes runs")]
      : []),
    advice(
      `Or build the graph under ${runtime}, restore the checkpoint and export again; nothing needs retraining`,
    ),
  ];
}

/** "2.2 and later", or "1.5 to 1.15": the servers that have all these ops. Undefined if none has. */
export function serversWith(blockers: readonly Blocker[]): string | undefined {
  const common = (blockers[0]?.servers ?? []).filter((release) =>
    blockers.every(({ servers }) => servers?.includes(release)),
  );
  const [first, last] = [common[0], common.at(-1)];
  return first && (last?.startsWith("1.") ? `${first} to ${last}` : `${first} and later`);
}

function libraryFixes(blockers: readonly Blocker[], setting: Setting): Fix[] {
  const library = blockers[0]?.library;
  const statements = unique(blockers.flatMap((each) => each.library?.statement ?? []));
  const servers = serversWith(blockers);
  const elsewhere = advice(
    servers
      ? `TF Serving ${servers} has these ops built in. Any other program outside Python needs a build that links them`
      : "Outside Python, use a binary that links these ops, or export without them",
  );
  if (setting.isServer) return [elsewhere];
  if (!library) {
    const load = pythonFix(
      "Load the library that defines it before the model",
      'tf.load_op_library("custom_ops.so")',
    );
    return [load, elsewhere];
  }
  if (library.id !== CONTRIB) {
    return [
      pythonFix("Import it before loading the model", ...statements),
      shellFix(
        "Install the version made for your TensorFlow",
        `pip install ${shellWord(library.package ?? library.id)}`,
      ),
      elsewhere,
    ];
  }
  const title = setting.lacksContrib
    ? "TensorFlow 2 has no tf.contrib. Load the model with 1.x, and touch this first"
    : "Touch the module before loading the model, which registers its ops (1.x only)";
  return [pythonFix(title, ...statements), elsewhere];
}

function toFinding(blockers: Blocker[], setting: Setting): Finding {
  const [{ code, library, nearest }] = blockers as [Blocker];
  const ops = unique(blockers.map(({ op }) => op));
  const subjects = unique(blockers.map(subjectOf));
  const common = { code, ops, evidence: evidenceOf(blockers, setting.usage) };
  const { runtime, loader = runtime } = setting;
  if (code === "op-needs-library") {
    return finding({
      ...common,
      title: `${listed(ops)} ${ops.length > 1 ? "need" : "needs"} ${library?.name ?? "an op library of its own"}`,
      fixes: libraryFixes(blockers, setting),
    });
  }
  if (code === "op-removed") {
    const last = blockers.at(-1)?.nearest;
    return finding({
      ...common,
      title: `The model is older than ${loader}, which no longer takes ${listed(subjects)}`,
      fixes: [
        ...(last
          ? [shellFix(`Load it with TensorFlow ${last}`, `pip install "tensorflow==${last}.*"`)]
          : []),
        advice(`Build the graph again under ${runtime}, restore the checkpoint and export`),
      ],
    });
  }
  const since = nearest && subjects.length === 1 ? `, added in ${nearest}` : "";
  return finding({
    ...common,
    title: `The model is newer than ${loader}, which lacks ${listed(subjects)}${since}`,
    fixes: tooNewFixes(blockers, setting),
  });
}

export function blockerFindings(blockers: readonly Blocker[], setting: Setting): Finding[] {
  const newestFirst = blockers.toSorted((a, b) =>
    compareReleases(b.nearest ?? "99", a.nearest ?? "99"),
  );
  const causes = groupBy(newestFirst, ({ code, library }) =>
    code === "op-needs-library" ? `${code} ${library?.id}` : code,
  );
  return [...causes.values()].map((group) => toFinding(group, setting));
}
