// Names that lead nowhere, as a tool that edits graphs can leave them.
import { counted, listed } from "../../base/wording.js";
import { assetsOf, initCollectionOf, initOpsOf, signaturesOf } from "../../graph/entry-points.js";
import {
  type Graph,
  type GraphNode,
  type NodeSet,
  parseEdge,
} from "../../graph/reading/graph-def.js";
import type { MetaGraph } from "../../graph/reading/meta-graph.js";
import { loadOpHistory } from "../../graph/releases/history.js";
import { loadOpTypes, type OpTypes } from "../../graph/releases/op-types.js";
import { Usage } from "../../graph/releases/usage.js";
import { advice, finding } from "../../report/build.js";
import type { Loader } from "../../report/types.js";
import type { Diagnosis } from "../diagnosis.js";

interface Fault {
  name: string;
  sentence: string;
  /** What the loader raises. */
  error?: string;
  inFunction?: boolean;
}

const MOST_DESCRIBED = 4;
const COLON = 0x3a;
const CARET = 0x5e;

const absentTensor = (name: string) =>
  `The name '${name}' refers to a Tensor which does not exist.`;
const absentOp = (name: string) => `The name '${name}' refers to an Operation not in the graph.`;

function isIn(body: NodeSet, tensor: string, types: OpTypes): boolean {
  const { node, control } = parseEdge(tensor);
  const mayLackOutput = !control && tensor.includes(":");
  return Boolean(body.node(node)) && !(mayLackOutput && types.typeOf(body, tensor) === "absent");
}

/** Most inputs are just a node's name, which is found without making a string of it. */
function readsWholeNodes(body: NodeSet, node: GraphNode): boolean {
  const { bytes } = node;
  const each = node.serializedInputs();
  while (each.next()) {
    for (let at = each.start; at < each.end; at++) if (bytes[at] === COLON) return false;
    const start = bytes[each.start] === CARET ? each.start + 1 : each.start;
    if (body.positionOf(bytes, start, each.end) < 0) return false;
  }
  return true;
}

function inputFaults(meta: MetaGraph, types: OpTypes): Fault[] {
  const { body, functions }: Graph = meta.graph;
  const usage = new Usage(meta);
  const suspects = body.nodes.filter((node) => !readsWholeNodes(body, node));
  const top = suspects.flatMap(({ name, inputs }) =>
    inputs
      .filter((input) => !isIn(body, input, types))
      .map((input) => ({
        name: input,
        sentence: `Node ${name} reads ${input}, which is not in the graph.`,
        error: body.node(parseEdge(input).node)
          ? `Node '${name}': Connecting to invalid output`
          : `Node '${name}': Unknown input node '${input}'`,
      })),
  );
  const inFunctions = [...functions.values()].flatMap(({ name, body, arguments: given }) => {
    const passed = new Set(given);
    const isKnown = (input: string) =>
      passed.has(parseEdge(input).node) || body.node(parseEdge(input).node);
    return body.nodes.flatMap((node) =>
      node.inputs
        .filter((input) => !isKnown(input) && usage.isInGraph(node))
        .map((input) => ({
          name: input,
          sentence: `Node ${node.name} of function ${name} reads ${input}, which is not in it.`,
          inFunction: true,
        })),
    );
  });
  return [...top, ...inFunctions];
}

/** What a SavedModel's loader feeds and runs, and what requests then ask for. */
function entryFaults(meta: MetaGraph, types: OpTypes, restores: boolean): Fault[] {
  const absent = (role: string, tensors: readonly string[], errorFor = absentTensor) =>
    tensors
      .filter((tensor) => !isIn(meta.graph.body, tensor, types))
      .map((name) => ({
        name,
        sentence: `${role} is ${name}, which is not in the graph.`,
        error: errorFor(name),
      }));
  const collection = initCollectionOf(meta);
  const initOps = initOpsOf(meta);
  const crowded = collection !== undefined && initOps.length !== 1;
  const { filenameTensor } = meta;
  return [
    ...absent("The saver's filename tensor", restores && filenameTensor ? [filenameTensor] : []),
    ...absent("The init op", initOps, absentOp),
    ...(crowded ? [collection] : []).map((name) => ({
      name,
      sentence: `The collection ${name} holds ${counted(initOps.length, "op")}, and loaders take exactly one.`,
      error: "Expected exactly one main op",
    })),
    ...assetsOf(meta).flatMap(({ file, tensor }) =>
      absent(`The tensor of asset ${file}`, [tensor]),
    ),
    ...signaturesOf(meta).flatMap(({ name, feeds, fetches }) => [
      ...absent(`An input of signature ${name}`, feeds),
      ...absent(`An output of signature ${name}`, fetches),
    ]),
  ];
}

export async function graphInvalid(
  meta: MetaGraph,
  savedModel?: { restores: boolean },
): Promise<Diagnosis | undefined> {
  const types = await loadOpTypes(await loadOpHistory());
  const faults = [
    ...inputFaults(meta, types),
    ...(savedModel ? entryFaults(meta, types, savedModel.restores) : []),
  ];
  const [first] = faults;
  if (!first) return undefined;
  // Python rebuilds a TF2 export from its objects and functions, and never reads the top level.
  const sparesPython = meta.savedObjects().length > 0 && !faults.some((each) => each.inFunction);
  const loaders: Loader[] = sparesPython ? ["serving"] : ["python", "serving"];
  const rest = faults.slice(MOST_DESCRIBED).map(({ name }) => name);
  const invalid = finding({
    code: "graph-invalid",
    title: "The graph names something that no loader can find or run",
    evidence: [
      ...faults.slice(0, MOST_DESCRIBED).map(({ sentence }) => sentence),
      ...(rest.length > 0 ? [`The same goes for ${listed(rest)}.`] : []),
    ],
    fixes: [
      advice(
        "Export it again from its program. If a tool froze, pruned or renamed it, tell that tool to keep these nodes",
      ),
      ...(faults.some(({ name }) => name === initCollectionOf(meta))
        ? [advice("Join several init ops into one with tf.group, and export with that as main_op")]
        : []),
    ],
    keys: faults.map(({ name }) => name),
    ...(savedModel && { loaders }),
  });
  return { findings: [invalid], tensorflowError: sparesPython ? undefined : first.error };
}
