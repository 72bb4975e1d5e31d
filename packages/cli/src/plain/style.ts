import { styleText } from "node:util";
import { printable } from "@ckptdiff/core/base/quoting";
import type { Segment } from "@ckptdiff/core/outline/marks";
import { breakLines, widthOf } from "./text-width.js";

export { widthOf };

export type Format = Parameters<typeof styleText>[0];

/** How to draw. Everything passed to `paint` and `wrap` must already be `printable`. */
export interface Style {
  width: number;
  colour: boolean;
  paint(format: Format, text: string): string;
}

const PIPED_WIDTH = 100;
const WIDEST = 140;
const NARROWEST = 30;

export function makeStyle(width: number, colour: boolean): Style {
  const paint = (format: Format, text: string) =>
    colour && text ? styleText(format, text, { validateStream: false }) : text;
  return { width: Math.min(Math.max(width, NARROWEST), WIDEST), colour, paint };
}

export function styleFor(terminal: { columns: number } | undefined): Style {
  const { NO_COLOR, FORCE_COLOR, TERM, COLUMNS } = process.env;
  const wanted = FORCE_COLOR ? FORCE_COLOR !== "0" : Boolean(terminal) && TERM !== "dumb";
  return makeStyle(terminal?.columns || Number(COLUMNS) || PIPED_WIDTH, wanted && !NO_COLOR);
}

export function padEnd(text: string, width: number): string {
  return text + " ".repeat(Math.max(width - widthOf(text), 0));
}

/** Wraps prose after `lead`, with later lines indented by `indent` (by default, as far as `lead`). */
export function wrap(style: Style, lead: string, text: string, indent = widthOf(lead)): string[] {
  // A stand-in as wide as the lead's overhang makes the first line break in the right place.
  const overhang = Math.max(widthOf(lead) - indent, 0);
  // It must not start with a space, which the wrapping would trim.
  const filler = overhang > 1 ? `${"#".repeat(overhang - 1)} ` : "#".repeat(overhang);
  const [first = "", ...rest] = breakLines(filler + text, Math.max(style.width - indent, 10));
  return [
    (lead + first.slice(overhang)).trimEnd(),
    ...rest.map((line) => " ".repeat(indent) + line),
  ];
}

export function paintSegments(style: Style, segments: readonly Segment[], format: Format): string {
  return segments
    .map(({ text, differs }) => (differs ? style.paint(format, printable(text)) : printable(text)))
    .join("");
}
