// Which functions a node runs, and what it passes to them.
import type { Graph, GraphFunction, GraphNode } from "./reading/graph-def.js";

export interface Call {
  callee: GraphFunction;
  /** For each argument, the caller's input that it is bound to; undefined where the op supplies it. */
  inputs: (string | undefined)[];
}

export function dataInputs(node: GraphNode): string[] {
  return node.inputs.filter((input) => !input.startsWith("^"));
}

/** An attribute that holds functions starts with its field's tag: `func`, or a `list`. */
const FUNC_TAG = 0x52;
const LIST_TAG = 0x0a;

export function namedFunctions(node: GraphNode): string[] {
  return node
    .readAttrs()
    .filter(
      ({ key, value }) => !key.startsWith("_") && (value[0] === FUNC_TAG || value[0] === LIST_TAG),
    )
    .flatMap(({ key }) => {
      const value = node.attr(key);
      return (value?.func ? [value.func] : (value?.list?.func ?? [])).map(({ name }) => name);
    });
}

/** A dataset op's captured tensors come straight after its dataset and state, before its settings. */
function passedInputs(node: GraphNode, direct: boolean): string[] {
  if (direct || !node.op.includes("Dataset")) return dataInputs(node);
  const count = (attr: string) => node.attr(attr)?.list?.type.length ?? 0;
  const start = 1 + count("Tstate");
  return dataInputs(node).slice(start, start + count("Targuments"));
}

/** What a node passes goes to its function's last arguments: before them is a predicate or an element. */
export function callsOf(node: GraphNode, graph: Graph): Call[] {
  if (graph.functions.size === 0) return [];
  const names = graph.functions.has(node.op) ? [node.op] : namedFunctions(node);
  return names.flatMap((name) => {
    const callee = graph.functions.get(name);
    if (!callee) return [];
    const passed = passedInputs(node, name === node.op);
    const offset = passed.length - callee.arguments.length;
    return [{ callee, inputs: callee.arguments.map((_, index) => passed[index + offset]) }];
  });
}
