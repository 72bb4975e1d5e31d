// The text file named `checkpoint`, which says which save is the latest.
import { DamagedFileError, overLimit } from "../base/errors.js";
import { limits } from "../base/limits.js";
import { decodeName, isUtf8Name } from "../base/names.js";
import { decodeText } from "../base/text-encoding.js";
import { formatBytes } from "../base/wording.js";
import { decode } from "../codecs/protobuf/decode.js";
import { type OpenFile, readRange } from "../io/file-system.js";

export interface StateFile {
  /** The path that it gives, as far as that can be made out even where TensorFlow cannot. */
  latest: string | undefined;
  /** Why TensorFlow cannot use the file; undefined when it can. */
  rejected: string | undefined;
  undecodable?: boolean;
}

const isUtf8 = (bytes: Uint8Array) => isUtf8Name(decodeName(bytes));

export async function readStateFile(file: OpenFile): Promise<StateFile> {
  if (file.size > limits.stateFileBytes) {
    throw overLimit(
      file.path,
      "it is too large for a state file",
      formatBytes(limits.stateFileBytes),
    );
  }
  const stored = await readRange(file, 0, file.size);
  const { text, encoding } = decodeText(stored);
  const { textToBinary } = await import("../codecs/protobuf/text.js");
  try {
    const { bytes, skippedFields } = textToBinary("CheckpointState", text, file.path, {
      lenient: true,
    });
    const state = decode("CheckpointState", bytes, file.path);
    const last = state.model_checkpoint_path;
    const latest = last.length ? decodeName(last) : undefined;
    if (encoding !== "utf-8")
      return { latest, rejected: `it is saved as ${encoding.replace("utf", "UTF")}` };
    if (!isUtf8(stored)) return { latest, rejected: "it is not UTF-8 text", undecodable: true };
    if (![last, ...state.all_model_checkpoint_paths].every(isUtf8)) {
      return { latest, rejected: "the escapes in one of its paths do not spell UTF-8 text" };
    }
    const unknown = skippedFields[0]?.replace("CheckpointState.", "");
    if (unknown) return { latest, rejected: `it has the unknown field ${unknown}` };
    return { latest, rejected: latest ? undefined : "it has no model_checkpoint_path" };
  } catch (error) {
    if (!(error instanceof DamagedFileError)) throw error;
    const latest = /^[ \t]*model_checkpoint_path[ \t]*:[ \t[]*["'“]?([^"'”\r\n]+)/m.exec(text)?.[1];
    const rejected = latest?.replaceAll("\\\\", "").includes("\\")
      ? "the backslashes in its paths are not doubled"
      : error.reason;
    return { latest, rejected };
  }
}
