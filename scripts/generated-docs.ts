// The documents that are made from the source. A test fails when a committed one is out of date.
import { catalogue } from "@ckptdiff/core/diagnose/catalogue/index";
import { causeCodes } from "@ckptdiff/core/report/codes";
import { createGenerator } from "ts-json-schema-generator";
import { pythonTypes } from "./python-types.js";

const bullets = (items: readonly string[]) => items.map((item) => `- ${item}`).join("\n");

function causeSection(code: (typeof causeCodes)[number]): string {
  const { summary, explanation, messages, fixes, pitfalls } = catalogue[code];
  return [
    `## ${code}`,
    summary,
    ...(messages.length > 0 ? [["```text", ...messages, "```"].join("\n")] : []),
    ...explanation,
    `What to do:\n\n${bullets(fixes)}`,
    ...(pitfalls?.length ? [`What does not help:\n\n${bullets(pitfalls)}`] : []),
  ].join("\n\n");
}

function causesPage(): string {
  const rows = causeCodes.map((code) => `| [\`${code}\`](#${code}) | ${catalogue[code].summary} |`);
  return `${[
    "<!-- Made by `npm run docs` from packages/core/src/diagnose/catalogue. -->",
    "# Causes",
    "Search this page for the text of your error. One message can have several causes: `ckptdiff explain` ranks them for your log, and `ckptdiff explain CODE` prints a section.",
    ["| Code | Cause |", "|---|---|", ...rows].join("\n"),
    ...causeCodes.map(causeSection),
  ].join("\n\n")}\n`;
}

function jsonSchema(): string {
  const generator = createGenerator({
    path: "packages/core/src/{report/types,report/run,repair/types}.ts",
    skipTypeCheck: true,
    // Later releases add fields, and what they print must still satisfy this schema.
    additionalProperties: true,
  });
  const answers = ["Report", "Inspection", "FixResult", "RunDiagnosis"];
  const schemas = answers.map((name) => generator.createSchema(name));
  const definitions = Object.assign({}, ...schemas.map((each) => each.definitions));
  // Answers that were saved before they had a kind must satisfy it too.
  for (const { required } of [definitions.Report, definitions.Inspection]) {
    required.splice(required.indexOf("kind"), 1);
  }
  const schema = {
    $schema: schemas[0]?.$schema,
    title: "What ckptdiff --json prints",
    anyOf: answers.map((name) => ({ $ref: `#/definitions/${name}` })),
    definitions,
  };
  return `${JSON.stringify(schema, null, 2)}\n`;
}

let schema: string | undefined;
function schemaOnce(): string {
  schema ??= jsonSchema();
  return schema;
}

export const generatedDocs: Record<string, () => string> = {
  "docs/causes.md": causesPage,
  "docs/schema.json": schemaOnce,
  "packages/python/ckptdiff/answers.py": () => pythonTypes(JSON.parse(schemaOnce()).definitions),
};
