// One meta graph under repair: what it says, and the editors that change it.
import { DamagedFileError } from "../../base/errors.js";
import { decodeText } from "../../base/text-encoding.js";
import { decode } from "../../codecs/protobuf/decode.js";
import { BinaryEditor, type MessageEditor } from "../../codecs/protobuf/message-editor.js";
import { TextEditor } from "../../codecs/protobuf/text-editor.js";
import type { GraphNode, NodeSet } from "../../graph/reading/graph-def.js";
import { type GraphFile, readGraphFile } from "../../graph/reading/graph-file.js";
import type { MetaGraph } from "../../graph/reading/meta-graph.js";
import { openInMemory } from "../overlay.js";

const ROOTS = {
  "saved-model": "SavedModel",
  "meta-graph": "MetaGraph",
  "graph-def": "GraphDef",
} as const;

/** A graph file, with its bytes in the form that it is stored in: binary or text. */
export interface GraphDocument extends GraphFile {
  kind: keyof typeof ROOTS;
  stored: Uint8Array;
}

export async function readDocument(
  path: string,
  kind: GraphDocument["kind"],
  text: boolean,
  bytes: Uint8Array,
): Promise<GraphDocument> {
  const file = await readGraphFile(openInMemory(path, bytes), { kind, text });
  // TensorFlow reads only plain UTF-8.
  const isRecoded = file.text && file.text.encoding !== "utf-8";
  const stored = isRecoded ? new TextEncoder().encode(decodeText(bytes).text) : bytes;
  return { ...file, kind, stored };
}

/** Names that the readers have no use for. */
function namesIn({ kind, bytes, path }: GraphDocument, index: number) {
  const own = kind === "saved-model" ? decode("SavedModel", bytes, path).meta_graphs[index] : bytes;
  const meta = own && kind !== "graph-def" ? decode("MetaGraph", own, path) : undefined;
  const { library } = decode("GraphDef", meta?.graph_def ?? bytes, path, "node");
  const functions = (library?.function ?? []).map((each) =>
    decode("Function", each, path, "node_def"),
  );
  return {
    collections: meta?.collection_def.map(({ key }) => key) ?? [],
    /** By function. */
    outputs: new Map(
      functions.map(({ signature }) => [
        signature?.name,
        signature?.output_arg.map(({ name }) => name) ?? [],
      ]),
    ),
  };
}

/** The top level, or one function. */
export interface Body {
  functionName: string | undefined;
  nodes: NodeSet;
  editor: MessageEditor;
  /** The field of `editor` that holds the nodes. */
  field: "node" | "node_def";
}

export class GraphEdit {
  readonly meta: MetaGraph;
  /** Undefined for a bare GraphDef. */
  readonly metaEditor: MessageEditor | undefined;
  readonly names: ReturnType<typeof namesIn>;
  readonly top: Body;
  readonly bodies: Body[];
  readonly #document: GraphDocument;
  readonly #root: MessageEditor;
  readonly #editors = new Map<GraphNode, MessageEditor>();

  constructor(document: GraphDocument, index: number) {
    const { kind, path, stored, text } = document;
    this.#document = document;
    this.names = namesIn(document, index);
    this.#root = text
      ? new TextEditor(ROOTS[kind], stored, path)
      : new BinaryEditor(ROOTS[kind], stored, path);
    this.meta = document.metaGraphs[index] as MetaGraph;
    if (kind === "meta-graph") this.metaEditor = this.#root;
    if (kind === "saved-model") this.metaEditor = this.#root.children("meta_graphs")[index];
    const graphs = this.metaEditor?.children("graph_def") ?? [this.#root];
    const editor = graphs[0] as MessageEditor;
    const functions = editor?.children("library").flatMap((each) => each.children("function"));
    const { graph } = this.meta;
    if (graphs.length !== 1 || functions.length !== graph.functions.size) {
      throw new DamagedFileError(
        path,
        "its graph is absent, in pieces, or defines a function twice",
      );
    }
    this.top = { functionName: undefined, nodes: graph.body, editor, field: "node" };
    this.bodies = [
      this.top,
      ...Array.from(
        graph.functions.values(),
        ({ name, body }, at): Body => ({
          functionName: name,
          nodes: body,
          editor: functions[at] as MessageEditor,
          field: "node_def",
        }),
      ),
    ];
    for (const { nodes, editor, field } of this.bodies) {
      for (const [at, each] of editor.children(field).entries()) {
        this.#editors.set(nodes.nodes[at] as GraphNode, each);
      }
    }
  }

  node(node: GraphNode): MessageEditor {
    return this.#editors.get(node) as MessageEditor;
  }

  /** Goes by the attributes as they were read, so it serves once for a node in each edit. */
  removeAttrs(node: GraphNode, chosen: (name: string) => boolean): void {
    const names = node.readAttrs().map(({ key }) => key);
    this.node(node).remove("attr", (at) => at < names.length && chosen(names[at] ?? ""));
  }

  finish(): Promise<GraphDocument> {
    const { kind, path, text } = this.#document;
    return readDocument(path, kind, Boolean(text), this.#root.serialize());
  }
}
