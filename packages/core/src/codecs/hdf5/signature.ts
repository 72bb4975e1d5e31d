import { byteText } from "../../base/bytes.js";
import { type OpenFile, readRange } from "../../io/file-system.js";

export const SIGNATURE = "\x89HDF\r\n\x1a\n";

export function hasSignature(bytes: Uint8Array, offset = 0): boolean {
  return byteText(bytes.subarray(offset, offset + 8)) === SIGNATURE;
}

/** A block of the user's own may come first: 512 bytes, or twice that, and so on. */
export async function findSuperblock(file: OpenFile): Promise<number | undefined> {
  for (let offset = 0; offset + 8 <= file.size; offset = Math.max(512, 2 * offset)) {
    if (hasSignature(await readRange(file, offset, 8))) return offset;
  }
  return undefined;
}
