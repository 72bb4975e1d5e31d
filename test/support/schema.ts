import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { root } from "./cli.js";

// Closed here, so that a field which the schema lacks is caught too.
const close = (_, value) =>
  value?.properties && value.type === "object" ? { ...value, additionalProperties: false } : value;
const validate = new Ajv({ allowUnionTypes: true }).compile(
  JSON.parse(readFileSync(join(root, "docs/schema.json"), "utf8"), close),
);

/** Where an answer departs from docs/schema.json. */
export const schemaFaults = (answer) => (validate(answer) ? [] : validate.errors);
