// Any file that holds graphs, binary or text.
import { DamagedFileError, overLimit } from "../../base/errors.js";
import { limits } from "../../base/limits.js";
import { type DecodedText, decodeText, encodingOf } from "../../base/text-encoding.js";
import { counted, formatBytes } from "../../base/wording.js";
import { decode, peekFields } from "../../codecs/protobuf/decode.js";
import { type OpenFile, readRange } from "../../io/file-system.js";
import { readLoggedGraphs } from "./events.js";
import { type MetaGraph, parseBareGraph, parseMetaGraph } from "./meta-graph.js";

export interface GraphKind {
  kind: "saved-model" | "meta-graph" | "graph-def" | "events";
  text: boolean;
}

export interface GraphFile {
  path: string;
  kind: GraphKind["kind"];
  /** In file order. */
  metaGraphs: MetaGraph[];
  /** The file's one message in binary form; empty for an events file. */
  bytes: Uint8Array;
  /** Set for a text file. `bytes` lacks the fields that our schema skipped. */
  text: { encoding: DecodedText["encoding"]; skippedFields: string[] } | undefined;
}

const MESSAGES = {
  "saved-model": "SavedModel",
  "meta-graph": "MetaGraph",
  "graph-def": "GraphDef",
} as const;

function parse(kind: keyof typeof MESSAGES, bytes: Uint8Array, path: string): MetaGraph[] {
  if (kind === "graph-def") return [parseBareGraph(bytes, path)];
  if (kind === "meta-graph") return [parseMetaGraph(bytes, path)];
  return decode("SavedModel", bytes, path).meta_graphs.map((each) => parseMetaGraph(each, path));
}

export async function readGraphFile(file: OpenFile, { kind, text }: GraphKind): Promise<GraphFile> {
  const { path, size } = file;
  if (kind === "events") {
    const metaGraphs = (await readLoggedGraphs(file)).flatMap((g) => parse(g.kind, g.bytes, path));
    return { path, kind, metaGraphs, bytes: new Uint8Array(), text: undefined };
  }
  const most = text ? limits.textGraphBytes : limits.graphBytes;
  if (size > most) throw overLimit(path, `this graph is ${formatBytes(size)}`, formatBytes(most));
  const stored = await readRange(file, 0, size);
  if (text) {
    const encoding = encodingOf(stored);
    const source = encoding === "utf-16" ? decodeText(stored).text : stored;
    const { textToBinary } = await import("../../codecs/protobuf/text.js");
    const { bytes, skippedFields } = textToBinary(MESSAGES[kind], source, path);
    // Handing the text to a copy that nothing keeps frees it now, and not at the next full collection.
    structuredClone(stored.buffer, { transfer: [stored.buffer] });
    const metaGraphs = parse(kind, bytes, path);
    return { path, kind, metaGraphs, bytes, text: { encoding, skippedFields } };
  }
  try {
    return { path, kind, metaGraphs: parse(kind, stored, path), bytes: stored, text: undefined };
  } catch (error) {
    const lacking = (peekFields(stored).at(-1)?.end ?? 0) - size;
    if (lacking <= 0) throw error;
    throw new DamagedFileError(path, `it ends at least ${counted(lacking, "byte")} early`, {
      truncated: true,
      cause: error,
    });
  }
}
