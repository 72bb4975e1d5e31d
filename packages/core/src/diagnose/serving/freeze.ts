// Graphs whose variables were turned into constants, but not all, or not harmlessly.
import { unique } from "../../base/collections.js";
import { dtypeName, dtypeNamed } from "../../base/dtypes.js";
import { counted, listed } from "../../base/wording.js";
import { type Graph, type GraphNode, parseEdge } from "../../graph/reading/graph-def.js";
import type { MetaGraph } from "../../graph/reading/meta-graph.js";
import { resourceKind, variableWanted } from "../../graph/resource-ops.js";
import { ResourceAnalysis } from "../../graph/resource-uses.js";
import { isRestoreOp } from "../../graph/restore-requests.js";
import { finding, pythonFix } from "../../report/build.js";
import { type Diagnosis, merge } from "../diagnosis.js";
import { namesOf, unsetError } from "./wording.js";

const freeze = (title: string, outputs = "output_names", ...before: string[]) =>
  pythonFix(
    title,
    ...before,
    "frozen = tf.compat.v1.graph_util.convert_variables_to_constants(",
    `    session, session.graph_def, ${outputs})`,
  );

const typeAttr = (node: GraphNode, name: string) => dtypeName(node.attr(name)?.type ?? 0);

function wantedBy(node: GraphNode) {
  const carriesHandle =
    (node.op === "Enter" || node.op === "Switch") && typeAttr(node, "T") === "resource";
  return carriesHandle ? "resource" : variableWanted(node.op);
}

/** The import checks every node, whether or not an output needs it. */
export function constantsForVariables({ body }: Graph): Diagnosis | undefined {
  const misfed = body.nodes.filter(wantedBy).flatMap((node) => {
    const wanted = wantedBy(node);
    const source = wanted && body.node(parseEdge(node.inputs[0] ?? "").node);
    return source?.op === "Const" ? [{ node, source, wanted }] : [];
  });
  const [first] = misfed;
  if (!first) return undefined;
  const keys = unique(misfed.map(({ source }) => source.name));
  const type = dtypeNamed(typeAttr(first.source, "dtype")).cppName;
  const expected = first.wanted === "resource" ? "resource" : `${type}_ref`;
  const training = misfed.some(({ node }) => /^(Assign|RefSwitch)|Apply/.test(node.op));
  const bad = finding({
    code: "bad-freeze",
    title: `Freezing made constants of ${counted(keys.length, "variable")} that the graph still needs as such`,
    evidence: [
      `${first.node.name} (${first.node.op}) needs a variable, and is given the constant ${first.source.name}.`,
      training
        ? "Such updates belong to training, like those of batch normalization's moving averages."
        : "The freezing tool did not follow the variable into a loop, a branch or a lookup.",
      "The graph fails as it is imported, in every language.",
    ],
    fixes: [
      training
        ? freeze(
            "Build the graph again for inference (training=False, no update ops), restore the checkpoint into it, and freeze that",
          )
        : pythonFix(
            "Keep the variables, and ship a SavedModel",
            'tf.compat.v1.saved_model.simple_save(session, "export", inputs, outputs)',
          ),
    ],
    keys,
    ops: unique(misfed.map(({ node }) => node.op)),
  });
  return {
    findings: [bad],
    tensorflowError: `Input 0 of node ${first.node.name} was passed ${type} from ${first.source.name}:0 incompatible with expected ${expected}.`,
  };
}

/** The graph of a tf.function takes its variables as inputs, which no caller can supply. */
function capturedVariables({ body }: Graph): Diagnosis | undefined {
  const handles = body.nodes.filter(
    (node) => node.op === "Placeholder" && typeAttr(node, "dtype") === "resource",
  );
  const keys = handles.map(({ name }) => name);
  if (keys.length === 0) return undefined;
  const bad = finding({
    code: "bad-freeze",
    title: "This is the graph of a tf.function, written without its variables' values",
    evidence: [
      `${counted(keys.length, "placeholder stands", "placeholders stand")} for them: ${listed(keys)}.`,
      "Nothing is raised at import, and then each run that needs one fails.",
    ],
    fixes: [
      pythonFix(
        "Freeze the function before writing its graph",
        "from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2",
        "frozen = convert_variables_to_constants_v2(concrete_function).graph.as_graph_def()",
      ),
    ],
    keys,
  });
  return {
    findings: [bad],
    tensorflowError: `You must feed a value for placeholder tensor '${keys[0]}' with dtype resource`,
  };
}

/** A training graph keeps its initializers and its saver. A frozen one has lost both. */
function leftBehind(meta: MetaGraph, hasCheckpoint: boolean): Diagnosis | undefined {
  const { nodes } = meta.graph.body;
  if (!nodes.some(({ op }) => resourceKind(op))) return undefined;
  const unfrozen = {
    findings: [],
    notes: hasCheckpoint
      ? []
      : [
          "This graph is not frozen: it has variables, whose trained values are in a checkpoint and not in this file.",
        ],
  };
  if (nodes.some(({ op }) => isRestoreOp(op))) return unfrozen;

  const everything = { fetches: nodes.map(({ name }) => name), feeds: [] };
  const all = [...new ResourceAnalysis(meta.graph).usesOf(everything).uses].map(
    ([resource, use]) => ({ resource, use }),
  );
  const unset = all.filter(({ use }) => use.reader && !use.provided && !use.escapes);
  const variables = unset.filter(({ resource }) => resource.kind.endsWith("variable"));
  const tables = unset.filter(({ resource }) => resource.kind === "table");
  const effect = "Nothing is raised at import, and then each run that reads one fails.";
  const findings = [
    finding({
      code: "bad-freeze",
      title: `The frozen graph still holds ${counted(variables.length, "variable")}`,
      evidence: [
        `A GraphDef has no values for variables, and no node sets ${listed(namesOf(variables))}.`,
        effect,
      ],
      fixes: [freeze("Freeze again from a restored session, leaving no variable out")],
      keys: namesOf(variables),
    }),
    finding({
      code: "table-not-initialized",
      title: `The frozen graph has lost the initializer of ${counted(tables.length, "lookup table")}`,
      evidence: [
        `Freezing keeps only what the outputs need, and no node fills ${listed(namesOf(tables))}.`,
        effect,
      ],
      fixes: [
        freeze(
          "Freeze with the initializer among the outputs, and run it once after each import",
          "output_names + [init.name]",
          "init = tf.compat.v1.tables_initializer()",
        ),
      ],
      keys: namesOf(tables),
    }),
  ].filter(({ keys }) => keys.length > 0);
  if (findings.length > 0)
    return {
      findings,
      tensorflowError: unsetError([...variables, ...tables], meta, tables.length === 0),
    };
  return all.some(({ resource }) => resource.kind.endsWith("variable")) ? unfrozen : undefined;
}

/** For a bare GraphDef, which has no signatures: any node may be asked for. */
export function diagnoseFrozen(meta: MetaGraph, hasCheckpoint: boolean): Diagnosis {
  return merge(
    constantsForVariables(meta.graph),
    capturedVariables(meta.graph),
    leftBehind(meta, hasCheckpoint),
  );
}
