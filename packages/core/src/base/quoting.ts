// Text from users' files must stay text in a terminal, in Python and in a shell.
import { encodeName, isUtf8Name } from "./names.js";

/** Controls, invisible and direction-changing marks, line separators and escaped bytes. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
/** Nearly all text. Compiling the pattern above takes a millisecond, which a command then saves. */
const PLAIN = /^[ -~✓✗→…×]*$/;
const SHORT_ESCAPES = new Map([
  ["\n", "\\n"],
  ["\r", "\\r"],
  ["\t", "\\t"],
]);

const hex = (code: number, digits: number) => code.toString(16).padStart(digits, "0");

function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) as number;
  if (code >= 0xdc80 && code <= 0xdcff) return `\\x${hex(code & 0xff, 2)}`;
  if (code < 0x80) return SHORT_ESCAPES.get(character) ?? `\\x${hex(code, 2)}`;
  return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
}

/** One line that is safe to show anywhere. */
export function printable(text: string): string {
  return PLAIN.test(text) ? text : text.replace(UNPRINTABLE, escapeCharacter);
}

function escapedBytes(text: string, quote: string): string {
  return Array.from(encodeName(text), (byte) => {
    const character = String.fromCharCode(byte);
    if (character === quote || character === "\\") return `\\${character}`;
    return byte >= 0x20 && byte < 0x7f ? character : `\\x${hex(byte, 2)}`;
  }).join("");
}

/** A Python literal for this name: `bytes` if it is not UTF-8. */
export function pythonString(text: string): string {
  if (!isUtf8Name(text)) return `b"${escapedBytes(text, '"')}"`;
  return `"${printable(text.replace(/["\\]/g, "\\$&"))}"`;
}

/** One word for a POSIX shell. */
export function shellWord(text: string): string {
  if (/^[\w@%+=:,./-]+$/.test(text)) return text;
  if (printable(text) !== text) return `$'${escapedBytes(text, "'")}'`;
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** A path as one shell word that no command can take for an option. */
export function shellPath(path: string): string {
  return shellWord(path.startsWith("-") ? `./${path}` : path);
}
