// One release's obstacles as findings, with the fixes that the judge says would work.
import { groupBy, unique } from "../../base/collections.js";
import { pythonString } from "../../base/quoting.js";
import { counted, listed } from "../../base/wording.js";
import type { LoadJudge } from "../../keras/loading/judge.js";
import { extensionNeeded } from "../../keras/loading/opening.js";
import type { Load, Obstacle } from "../../keras/loading/types.js";
import { kerasName } from "../../keras/releases/names.js";
import { isKeras3, rank, within } from "../../keras/releases/spans.js";
import type { KerasFile } from "../../model/keras-file.js";
import { advice, finding, pythonFix } from "../../report/build.js";
import type { CauseCode } from "../../report/codes.js";
import type { Finding, Fix } from "../../report/types.js";
import * as fixes from "./advice.js";
import { packageOf } from "./packages.js";

export interface Situation {
  file: KerasFile;
  judge: LoadJudge;
  /** Of the release that the findings are about. */
  load: Load;
  /** Of every release, oldest first. */
  all: readonly Load[];
}

/** What the caller can supply in any release: the code, or leave to run the bytecode. */
export const isSuppliable = (obstacle: Obstacle) =>
  obstacle.cause === "custom" ||
  (obstacle.cause === "bytecode" && obstacle.fault === "safe-mode") ||
  obstacle.mayPass === true;

const WEIGHT_CODES = {
  "layer-count": "layer-count-changed",
  missing: "variables-missing",
  shape: "shape-mismatch",
} as const;

function isTooNew({ what }: Obstacle, { judge, load, all }: Situation): boolean {
  if (judge.writer && rank(judge.writer) <= rank(load.release)) return false;
  const own = all.find(({ release }) => release === judge.writer) ?? all.at(-1);
  // What its writer cannot read back either is not a matter of age.
  return !own?.obstacles.some((each) => each.what === what);
}

function codeOf(obstacle: Obstacle, situation: Situation): CauseCode {
  switch (obstacle.cause) {
    case "format":
      return "keras-format-unsupported";
    case "config":
      return isTooNew(obstacle, situation) ? "keras-config-too-new" : "keras-config-outdated";
    case "custom":
      return "custom-object-needed";
    case "bytecode":
      return "lambda-layer";
    case "behaviour":
      return "keras-behaviour-changed";
    case "weights":
      return WEIGHT_CODES[obstacle.fault];
  }
}

const callerOf = ({ file, load }: Situation) => ({ path: file.path, release: load.release });

/** Another Keras that loads it, at best without a change of generation or of environment. */
function otherReleases({ file, load, all }: Situation): Fix[] {
  const without = (test: (obstacle: Obstacle) => boolean) =>
    all.filter((each) => each !== load && each.obstacles.every(test)).map(({ release }) => release);
  const able = without(isSuppliable);
  const newest = able.findLast((release) => isKeras3(release) === isKeras3(load.release));
  const other = newest ?? able.at(-1);
  if (!other) return [];
  const isBeside = isKeras3(load.release) && within("2.16..2.99", other);
  return [isBeside ? fixes.useTfKeras({ path: file.path }) : fixes.installRelease(other)];
}

function skipCompiling(group: Obstacle[], situation: Situation): Fix[] {
  const { obstacles } = situation.judge.judge(situation.load.release, { compile: false });
  const remains = ({ what }: Obstacle) => obstacles.some((each) => each.what === what);
  const helps = !group.some(remains) && obstacles.every(isSuppliable);
  return helps ? [fixes.withoutCompiling(callerOf(situation))] : [];
}

function formatFixes(obstacle: Obstacle, situation: Situation): Fix[] {
  const { file, load } = situation;
  const caller = callerOf(situation);
  switch (obstacle.cause === "format" && obstacle.fault) {
    case "extension":
      return [fixes.copyUnder(file.path, extensionNeeded(file, load.release) as string)];
    case "folder-in-zip":
      return [advice(`Unzip it, and zip the files in ${file.folderInZip} without that folder.`)];
    case "backslashes":
      return [advice("Load it on Windows, where it was saved.")];
    case "weights-only":
      return [fixes.loadWeightsInstead(caller)];
    case "config-only": {
      if (file.container !== "config")
        return [advice("Use an earlier save, or save the model again and let that finish")];
      const read = `model = keras.models.model_from_json(open(${pythonString(file.path)}).read())`;
      const isJson = file.configText !== undefined;
      return isJson ? [pythonFix("Build the model from it, then call load_weights", read)] : [];
    }
    default: {
      const isWrappable = file.container === "saved-model" && isKeras3(load.release);
      return [
        ...otherReleases(situation),
        ...(isWrappable ? [fixes.asInferenceLayer(caller)] : []),
      ];
    }
  }
}

function customFinding(group: Obstacle[], situation: Situation): Partial<Finding> {
  const found = group.flatMap((each) =>
    each.cause === "custom" ? [{ ...each, ...each.object }] : [],
  );
  const byKey = [...groupBy(found, ({ key }) => key).values()];
  const objects = byKey.map((uses) => uses[0] as (typeof found)[number]);
  const evidence = objects.map(({ key, kind, module, isNamesake }, at) => {
    const source = packageOf(key, module);
    const layers = unique((byKey[at] ?? []).flatMap((each) => each.layers));
    return [
      `${key} is a custom ${kind}`,
      source ? ` from ${source.name}` : module ? ` from the module ${module}` : "",
      layers.length > 0 && kind !== "model" ? `, used by ${listed(layers)}.` : ".",
      isNamesake ? " Keras has a class of the same name, with other arguments." : "",
      source?.keras2Only && isKeras3(situation.load.release) ? " That package needs Keras 2." : "",
    ].join("");
  });
  return {
    title: `The file names code that is not Keras's own: ${listed(objects.map(({ key }) => key))}`,
    evidence,
    fixes: [
      fixes.withCustomObjects(callerOf(situation), objects),
      ...skipCompiling(group, situation),
    ],
  };
}

function wordsFor(code: CauseCode, group: Obstacle[], situation: Situation): Partial<Finding> {
  const [first] = group as [Obstacle];
  const keras = kerasName(situation.load.release);
  const caller = callerOf(situation);
  const part = first.stage === "compiling" ? "optimizer, loss or metrics" : "layers";
  switch (first.cause) {
    case "format":
      return {
        title: `load_model of ${keras} does not read this file`,
        fixes: formatFixes(first, situation),
      };
    case "custom":
      return customFinding(group, situation);
    case "bytecode": {
      const layers = unique(group.flatMap((each) => each.layers));
      const holders = layers.length > 0 ? counted(layers.length, "layer") : "its loss or metrics";
      return {
        title: `The model has Python bytecode in ${holders}`,
        fixes: [
          fixes.loadWeightsInstead(caller),
          ...(first.fault === "safe-mode"
            ? [fixes.withoutSafeMode(caller)]
            : otherReleases(situation)),
          ...skipCompiling(group, situation),
        ],
      };
    }
    case "behaviour":
      return {
        title: `In ${keras} the model computes something else`,
        fixes: otherReleases(situation),
      };
    case "weights":
      return {
        title: "The weights do not fit the model that the file's own config describes",
        fixes: [fixes.loadWeightsInstead(caller)],
      };
    case "config":
      return {
        title:
          code === "keras-config-too-new"
            ? `A later Keras wrote the model's ${part} in a way that ${keras} does not know`
            : `${keras} does not accept how the model's ${part} were saved`,
        fixes: [...skipCompiling(group, situation), ...otherReleases(situation)],
      };
  }
}

function evidenceOf(group: Obstacle[]): string[] {
  return [...groupBy(group, ({ what }) => what)].map(([what, alike]) => {
    const layers = unique(alike.flatMap((each) => each.layers));
    const isNamed = layers.length === 0 || alike[0]?.cause === "weights";
    return isNamed ? what : `${what} (${listed(layers)})`;
  });
}

function toleratedFindings(situation: Situation): Finding[] {
  const { tolerated, release } = situation.load;
  if (tolerated.length === 0) return [];
  const { evidence = [], fixes = [] } = customFinding(tolerated, situation);
  const isOfTraining = tolerated.every(({ stage }) => stage === "compiling");
  const effect = isOfTraining
    ? "fit and evaluate fail without it"
    : "runs each such layer as it was traced";
  const title = `The file names code that is not Keras's own. ${kerasName(release)} loads it, but ${effect}`;
  return [finding({ code: "custom-object-needed", severity: "warning", title, evidence, fixes })];
}

export function kerasFindings(situation: Situation): Finding[] {
  const groups = groupBy(situation.load.obstacles, (obstacle) => {
    const isApart = obstacle.cause === "config" && obstacle.stage === "compiling";
    const fault = obstacle.cause === "format" && obstacle.fault;
    return `${codeOf(obstacle, situation)} ${isApart} ${fault}`;
  });
  const blocking = [...groups.values()].map((group) => {
    const code = codeOf(group[0] as Obstacle, situation);
    const isOpen = group.every(({ mayPass }) => mayPass);
    return finding({
      code,
      title: "",
      evidence: evidenceOf(group),
      ...wordsFor(code, group, situation),
      ...(isOpen && { severity: "warning", confidence: "possible" }),
    });
  });
  return [...blocking, ...toleratedFindings(situation)];
}
