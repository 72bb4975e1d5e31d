// Whether a node ever runs, which decides whether a loader looks at it.

import { type EntryPoint, initOpsOf, signaturesOf } from "../entry-points.js";
import { reachOf } from "../reach.js";
import type { Graph, GraphNode } from "../reading/graph-def.js";
import type { MetaGraph } from "../reading/meta-graph.js";

type Reaches = (node: GraphNode) => boolean;

/** Walks the graph only when first asked. A function is instantiated whole, so all its nodes count. */
function reaching(graph: Graph, run: () => Pick<EntryPoint, "fetches" | "feeds">): Reaches {
  let reached: Set<GraphNode | string> | undefined;
  return (node) => {
    if (!reached) {
      const { nodes, functions } = reachOf(graph, run());
      reached = new Set([...nodes, ...Array.from(functions.keys(), ({ name }) => name)]);
    }
    return reached.has(node.functionName ?? node);
  };
}

export class Usage {
  readonly #signatures: { name: string; reaches: Reaches }[];
  readonly #fromTop: Reaches;
  /** Whether the restore or the init op runs it. */
  readonly runsAtLoad: Reaches;
  /** An import infers shapes through every call, except those of `Defun`, which opt out. */
  readonly hasShapesInferred: Reaches;

  constructor(metaGraph: MetaGraph) {
    const { graph, restoreOp } = metaGraph;
    const fetching = (fetches: () => string[]) =>
      reaching(graph, () => ({ fetches: fetches(), feeds: [] }));
    this.#signatures = signaturesOf(metaGraph).map((each) => ({
      name: each.name,
      reaches: reaching(graph, () => each),
    }));
    this.#fromTop = fetching(() => graph.body.nodes.map(({ name }) => name));
    this.hasShapesInferred = reaching(graph, () => {
      const { nodes } = graph.body;
      const feeds = nodes.flatMap((node) =>
        node.attr("_disable_call_shape_inference")?.b ? node.name : [],
      );
      return { fetches: nodes.map(({ name }) => name), feeds };
    });
    this.runsAtLoad = fetching(() => [...(restoreOp ? [restoreOp] : []), ...initOpsOf(metaGraph)]);
  }

  get hasSignatures(): boolean {
    return this.#signatures.length > 0;
  }

  signaturesNeeding(nodes: readonly GraphNode[]): string[] {
    return this.#signatures.filter(({ reaches }) => nodes.some(reaches)).map(({ name }) => name);
  }

  /** Whether it is at the top level, or in a function that the top level leads to. */
  isInGraph(node: GraphNode): boolean {
    return node.functionName === undefined || this.#fromTop(node);
  }

  /** Without signatures, a program may run any node. */
  runs(node: GraphNode): boolean {
    if (!this.hasSignatures) return this.isInGraph(node);
    return this.#signatures.some(({ reaches }) => reaches(node)) || this.runsAtLoad(node);
  }
}
