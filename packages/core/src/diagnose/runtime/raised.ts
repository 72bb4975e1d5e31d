// TensorFlow's own words for a blocker.

import { dtypeName, dtypeNamed } from "../../base/dtypes.js";
import type { Blocker, Target } from "../../graph/releases/blockers.js";
import { inSpans } from "../../graph/releases/spans.js";
import type { Survey } from "../../graph/releases/survey.js";

function unknownOp(op: string, { definesOps }: Survey, { release, loader }: Target) {
  if (loader === "python" && inSpans("1.0-1.4", release))
    return `No op named ${op} in defined operations.`;
  // These look the op up in a dictionary while they drop default attributes.
  const looksUp = definesOps && inSpans("1.5-1.14", release);
  return loader === "python" && looksUp ? `KeyError: '${op}'` : `Op type not registered '${op}'`;
}

export function raisedFor(
  blockers: readonly Blocker[],
  survey: Survey,
  target: Target,
): string | undefined {
  const first = blockers.find(({ kind }) => kind === "op") ?? blockers[0];
  if (!first) return undefined;
  const { kind, op, attr, value, nodes } = first;
  if (kind === "op") {
    const atTop = nodes.some(({ functionName }) => functionName === undefined);
    return atTop ? unknownOp(op, survey, target) : `Op type not registered '${op}'`;
  }
  if (kind === "attr") return `NodeDef mentions attr '${attr}' not in Op<name=${op}; …>`;
  if (kind === "default") return `NodeDef missing attr '${attr}' from Op<name=${op}; …>`;
  if (kind === "inputs") {
    // The C++ loader words an input too many in another way, by the node's edges.
    const isExtra = target.loader !== "python" && first.code === "op-too-new";
    return isExtra
      ? "incompatible with expected INVALID"
      : `do not match ${value} inputs specified; Op<name=${op};`;
  }
  if (kind === "deprecated") {
    return `Op ${op} is not available in GraphDef version ${survey.metaGraph.graph.producer}`;
  }
  if (target.release.startsWith("1.")) return `No OpKernel was registered to support Op '${op}'`;
  const spelled = typeof value === "number" ? dtypeNamed(dtypeName(value)).cppName : `"${value}"`;
  return `Value for attr '${attr}' of ${spelled} is not in the list of allowed values`;
}
