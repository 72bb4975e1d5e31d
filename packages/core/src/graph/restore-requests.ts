// What a set of nodes asks of a checkpoint, read off the edges around its restore ops.

import { append } from "../base/collections.js";
import { dtypeName } from "../base/dtypes.js";
import { DamagedFileError } from "../base/errors.js";
import type { ShapeRule } from "../model/comparison.js";
import { type Extent, parseSliceSpec } from "../model/slices.js";
import { requireShortKey } from "../model/sound-entries.js";
import { constantStrings } from "./constants.js";
import { type Placed, type Source, sourceOf } from "./frames.js";
import { type GraphVariable, isVariableOp, toVariable } from "./variables.js";

/** One output of a restore op. A partitioned variable makes several with one key. */
export interface RestoreRequest {
  key: string;
  dtype: string;
  /** The whole tensor's shape, also where only a slice is asked for. */
  shape: number[] | null;
  extents: Extent[] | undefined;
  shapeRule: ShapeRule;
  variable: GraphVariable | undefined;
}

interface Assignment {
  variable: GraphVariable;
  shapeRule: ShapeRule;
}

export const RESTORE_OPS = ["RestoreV2", "RestoreSlice", "Restore"];
export const ASSIGN_OPS = ["Assign", "AssignVariableOp"];

export const isRestoreOp = (op: string) => RESTORE_OPS.includes(op);
export const isAssignOp = (op: string) => ASSIGN_OPS.includes(op);

/** For an assignment, the restore op's output that it assigns, and whether it is reshaped first. */
export function restoredValue({
  node,
  frame,
}: Placed): (Source & { reshaped: boolean }) | undefined {
  if (!isAssignOp(node.op)) return undefined;
  const direct = sourceOf(frame, node.inputs[1]);
  const reshaped = direct?.node.op === "Reshape";
  const value = direct && reshaped ? sourceOf(direct.frame, direct.node.inputs[0]) : direct;
  return value && isRestoreOp(value.node.op) ? { ...value, reshaped } : undefined;
}

function toAssignment({ node, frame }: Placed, reshaped: boolean): Assignment | undefined {
  const target = sourceOf(frame, node.inputs[0]);
  if (!target || !isVariableOp(target.node.op)) return undefined;
  const variable = toVariable(target.node);
  if (!variable.shape) return { variable, shapeRule: "any" };
  if (reshaped) return { variable, shapeRule: "same-count" };
  // AssignVariableOp validates only a variable that already holds a value, which we cannot know.
  if (variable.resource) return { variable, shapeRule: "overwritten" };
  // A ref variable is built without validation precisely so that it may change its shape.
  return { variable, shapeRule: (node.attr("validate_shape")?.b ?? true) ? "must-match" : "any" };
}

function listing({ node, frame }: Placed) {
  const strings = (input: number) => constantStrings(sourceOf(frame, node.inputs[input])?.node);
  const keys = strings(1);
  const specs = node.op === "Restore" ? [""] : strings(2);
  const types =
    node.op === "RestoreV2" ? node.attr("dtypes")?.list?.type : [node.attr("dt")?.type ?? 0];
  return keys && specs && types?.length === keys.length ? { keys, specs, types } : undefined;
}

export interface RestoreRequests {
  requests: RestoreRequest[];
  /** Restore ops whose keys are computed at run time. */
  opaqueOps: string[];
}

export function requestsAmong(nodes: readonly Placed[]): RestoreRequests {
  const assignments = new Map<Placed["frame"], Map<string, Assignment[]>>();
  for (const placed of nodes) {
    const value = restoredValue(placed);
    const assignment = value && toAssignment(placed, value.reshaped);
    if (!value || !assignment) continue;
    const inFrame = assignments.get(value.frame) ?? new Map();
    assignments.set(value.frame, inFrame);
    append(inFrame, `${value.output}:${value.node.name}`, assignment);
  }

  const found: RestoreRequests = { requests: [], opaqueOps: [] };
  for (const restore of nodes.filter(({ node }) => isRestoreOp(node.op))) {
    const { name, path } = restore.node;
    const listed = listing(restore);
    if (!listed) found.opaqueOps.push(name);
    for (const [output, key] of listed?.keys.entries() ?? []) {
      requireShortKey(path, key);
      const spec = listed?.specs[output];
      const slice = spec ? parseSliceSpec(spec) : undefined;
      if (spec && !slice)
        throw new DamagedFileError(path, `${name} has the malformed slice "${spec}"`);
      for (const target of assignments.get(restore.frame)?.get(`${output}:${name}`) ?? [
        undefined,
      ]) {
        const shapeRule = slice ? "must-match" : (target?.shapeRule ?? "any");
        found.requests.push({
          key,
          dtype: dtypeName(listed?.types[output] ?? 0),
          shape: slice?.shape ?? target?.variable.shape ?? null,
          extents: slice?.extents,
          shapeRule,
          variable: target?.variable,
        });
      }
    }
  }
  return found;
}
