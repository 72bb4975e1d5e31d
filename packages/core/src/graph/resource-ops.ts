// What TensorFlow's ops do with the variable, table or path that they are given.
import { decodeName } from "../base/names.js";
import type { GraphNode } from "./reading/graph-def.js";

/** "state" starts out empty, as a mutable table does. An "object", such as a forest, is absent until made. */
export type ResourceKind = "ref-variable" | "variable" | "table" | "state" | "object";

/** Whether it is used through ops of its own, which we cannot tell apart as reads and writes. */
export const isOpaque = (kind: string) => kind === "state" || kind === "object";

export function resourceKind(op: string): ResourceKind | undefined {
  if (op === "VarHandleOp") return "variable";
  if (op === "VariableV2" || op === "Variable") return "ref-variable";
  if (op === "HashTableV2" || op === "HashTable") return "table";
  if (op.endsWith("ResourceHandleOp")) return "object";
  return /^Mutable\w*HashTable/.test(op) ? "state" : undefined;
}

export function stringAttr(node: GraphNode, name: string): string {
  const bytes = node.attr(name)?.s;
  return bytes?.length ? decodeName(bytes) : "";
}

const FORWARDS =
  /^(Ref)?(Identity|Switch|Enter|Exit|NextIteration)$|^(Snapshot|StopGradient|PlaceholderWithDefault)$/;
const FORWARDS_EACH = /^(IdentityN|While|StatelessWhile)$/;

/** The input that an output merely passes on. A loop never changes a handle that it carries. */
export function forwardedInput(op: string, output: number): number | undefined {
  if (FORWARDS.test(op) || (output === 0 && /^(Ref)?Merge$/.test(op))) return 0;
  return FORWARDS_EACH.test(op) ? output : undefined;
}

const READS_VARIABLE =
  /^(_?ReadVariables?Op|VariableShape|Assign(Add|Sub)VariableOp|Rng(ReadAnd)?Skip|Stateful\w*(Normal|Uniform|Binomial)\w*|Resource(Gather|Scatter|Apply|SparseApply|CountUpTo|StridedSliceAssign)\w*)$/;
const CHANGES_REFERENCE =
  /^(Assign(Add|Sub)?|Ref(Switch|Enter|Identity)|CountUpTo|IsVariableInitialized|StridedSliceAssign|(Sparse)?Apply[A-Z]\w*|Scatter(Nd)?(Update|Add|Sub|Mul|Div|Min|Max))$/;
const OPENS_FILE =
  /^(InitializeTableFromTextFile(V2)?|ReadFile|GenerateVocabRemapping|(TextLine|TFRecord|FixedLengthRecord|CSV)Dataset(V2)?)$/;

/** The input that names the file which this op opens, if it opens one. */
export function pathInput(op: string): number | undefined {
  if (!OPENS_FILE.test(op)) return undefined;
  return op.startsWith("InitializeTable") ? 1 : 0;
}

/** "read" fails unless the resource is set; "tested" asks first whether it is. */
export type Access = "read" | "set" | "tested" | "opened";

/** What an op does with the handle or path at one input. A custom op's is not known. */
export function accessOf(op: string, input: number): Access | undefined {
  if (OPENS_FILE.test(op) && (input > 0 || !op.startsWith("InitializeTable"))) return "opened";
  if (READS_VARIABLE.test(op)) return "read";
  if (input > 0) return undefined;
  if (/^LookupTable(Find|Export)/.test(op)) return "read";
  if (/^(Assign|AssignVariableOp)$|^InitializeTable|^LookupTableImport/.test(op)) return "set";
  return op === "VarIsInitializedOp" || op === "IsVariableInitialized" ? "tested" : undefined;
}

/** Whether an op's first input must be a variable, and of which kind. */
export function variableWanted(op: string): "reference" | "resource" | undefined {
  if (CHANGES_REFERENCE.test(op)) return "reference";
  const resource =
    READS_VARIABLE.test(op) || op === "AssignVariableOp" || op === "VarIsInitializedOp";
  return resource ? "resource" : undefined;
}
