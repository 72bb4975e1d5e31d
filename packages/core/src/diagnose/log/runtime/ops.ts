// The runtime lacks an op, or a kernel for one.
import { groupBy } from "../../../base/collections.js";
import { type Blocker, explainLack } from "../../../graph/releases/blockers.js";
import type { Demand } from "../../../graph/releases/survey.js";
import type { Message } from "../../../logs/match.js";
import { advice } from "../../../report/build.js";
import type { Finding } from "../../../report/types.js";
import { blockerFindings, upgrade } from "../../runtime/blocker-findings.js";
import { CALLBACK_OPS } from "../../runtime/portability.js";
import {
  cause,
  firstOf,
  type LogCase,
  messagesOf,
  type Symptom,
  type SymptomReader,
  showsLoad,
  withOps,
} from "../symptom.js";
import { callback, forAccelerator } from "./devices.js";

export const RUNTIME_CODES = [
  "op-too-new",
  "attr-too-new",
  "op-removed",
  "op-needs-library",
] as const;

const trimmedBuild = (op: string, evidence: string) =>
  withOps(
    cause(
      "op-needs-library",
      "possible",
      `This binary was built without ${op}`,
      evidence,
      advice(
        "Use a full build; mobile ones, and static links that drop unreferenced code, leave ops out",
      ),
    ),
    op,
  );

/** A finding for each reason that the releases which lack it may have; the log may not tell which ran. */
export function lacking(
  message: Message,
  demand: Omit<Demand, "nodes">,
  logCase: LogCase,
  possible = demand.lackedBy,
): Symptom {
  const { history, detected } = logCase;
  const seen = detected.filter((release) => possible.includes(release));
  const candidates = seen.length > 0 ? seen : possible;
  const reasons = candidates.map((release) => ({
    release,
    blocker: explainLack(
      { ...demand, nodes: [] },
      { history },
      { release, libraries: [] },
    ) as Blocker,
  }));
  // For an op of today's core, an old runtime is likeliest; for any other, a recent one.
  const oldestFirst = [...groupBy(reasons, ({ blocker }) => blocker.code).values()];
  const groups = history.hasOp(demand.op, history.newest) ? oldestFirst : oldestFirst.toReversed();
  const runtime = seen.length > 0 ? `TensorFlow ${history.format(seen)}` : "this runtime";
  const causes = groups.flatMap((group, rank) => {
    const { blocker, release } = group.at(-1) as (typeof reasons)[number];
    const setting = { runtime, lacksContrib: seen.length > 0 && !release.startsWith("1.") };
    const isNamed = blocker.library !== undefined && groups.length === 1;
    const confidence =
      rank > 0
        ? "possible"
        : isNamed || (seen.length > 0 && blocker.nearest)
          ? "certain"
          : "likely";
    const dating =
      seen.length > 0
        ? logCase.datedBy
        : `So the process that failed runs ${history.format(group.map((each) => each.release))}, whatever is installed elsewhere.`;
    return blockerFindings([blocker], setting).map(
      (each): Finding => ({
        ...each,
        confidence,
        evidence: [...each.evidence, ...(blocker.nearest && dating ? [dating] : [])],
      }),
    );
  });
  const { blocker, release } = (groups[0] ?? []).at(-1) as (typeof reasons)[number];
  const floor =
    blocker.code.endsWith("too-new") && blocker.nearest
      ? { minimum: blocker.nearest, floorOps: [demand.op] }
      : undefined;
  return {
    message,
    causes,
    settledBy: RUNTIME_CODES,
    needs: "graph",
    // That a library is missing says nothing about the release.
    question: { runtime: seen.length > 0 || blocker.nearest ? release : undefined },
    floor,
  };
}

/** Any dictionary raises a KeyError, so it counts only in an import, or alone and with an op's own name. */
function isOpLookup({ values: { op = "" } }: Message, { log, history }: LogCase): boolean {
  if (!/^[A-Z][\w>]*$/.test(op)) return false;
  if (log.clues.has("opLookup")) return true;
  const isKnown = history.libraryOf(op) !== undefined || history.releasesWithOp(op).length > 0;
  return (
    isKnown &&
    (log.clues.has("graphImport") ||
      (/[a-z].*[A-Z]|[A-Z]{2}[a-z]/.test(op) && !log.clues.has("traceback")))
  );
}

function opSymptom(message: Message, logCase: LogCase): Symptom {
  const { log, history, detected } = logCase;
  const { op = "" } = message.values;
  const lackedBy = history.releases.filter((release) => !history.hasOp(op, release));
  const alone = (found: Finding): Symptom => ({
    message,
    causes: [found],
    settledBy: [found.code],
  });
  if (CALLBACK_OPS.includes(op) && !detected.some((release) => lackedBy.includes(release)))
    return alone(callback(op));
  if (history.needsAccelerator(op)) return alone(forAccelerator("likely", op));
  if (lackedBy.length === 0) {
    const older = withOps(
      cause(
        "op-too-new",
        "possible",
        `This runtime lacks ${op}`,
        `${op} is in every release since 1.0, so it may be older than that.`,
        upgrade(undefined),
      ),
      op,
    );
    const causes = [trimmedBuild(op, `${op} is in every release since 1.0.`), older];
    // Python and the model server link every core op.
    const isFullBuild =
      message.kind === "key-error" || log.clues.has("graphImport") || log.clues.has("modelServer");
    return { message, causes: isFullBuild ? causes.toReversed() : causes, settledBy: [] };
  }
  return lacking(message, { kind: "op", op, lackedBy }, logCase);
}

export const unknownOp: SymptomReader = (logCase) => {
  const named = messagesOf(logCase, "unknown-op").find(({ values }) =>
    /^[A-Z_][\w>]*$/.test(values.op ?? ""),
  );
  const message =
    named ?? messagesOf(logCase, "key-error").find((each) => isOpLookup(each, logCase));
  return message && opSymptom(message, logCase);
};

export const noKernel: SymptomReader = (logCase) => {
  const message = firstOf(logCase, "no-kernel");
  const op = message?.values.op;
  if (!message || !op) return undefined;
  const { history } = logCase;
  const isCore = history.releasesWithOp(op).length > 0;
  if (!isCore || history.needsAccelerator(op) || CALLBACK_OPS.includes(op))
    return opSymptom(message, logCase);
  const kernels = /Registeredkernels:(.{0,600})/i.exec(message.trailer)?.[1] ?? "";
  const otherType = withOps(
    cause(
      "attr-too-new",
      "possible",
      `This runtime has no ${op} for these types`,
      "Later releases add kernels for more types.",
      upgrade(undefined),
      advice("Or cast the op's inputs to a type that is listed"),
    ),
    op,
  );
  const onlyElsewhere = /^device='(?:GPU|TPU)/.test(kernels) && !kernels.includes("device='CPU'");
  const causes = kernels.includes("device='CPU'")
    ? [showsLoad(logCase) ? { ...otherType, confidence: "likely" as const } : otherType]
    : onlyElsewhere
      ? [forAccelerator("likely", op)]
      : [
          trimmedBuild(op, "It knows the op, and has no code for it."),
          forAccelerator("possible", op),
          otherType,
        ];
  return { message, causes, settledBy: ["attr-too-new", "device-bound"], needs: "graph" };
};
