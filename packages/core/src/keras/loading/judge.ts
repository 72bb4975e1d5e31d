// `load_model` of any Keras release, worked out from a file's config and the shapes of its weights.
import type { KerasFile } from "../../model/keras-file.js";
import { readLayerGraph } from "../graph/read.js";
import { toValue } from "../graph/values.js";
import { releaseThatWrote } from "../releases/names.js";
import { isStandalone, within } from "../releases/spans.js";
import { behaviourJudge } from "./behaviour.js";
import { bytecodeObstacles, holdsBytecode } from "./bytecode.js";
import { defectJudge } from "./defects.js";
import { lackingWeightMode, layoutObstacles, quirksOf } from "./layout.js";
import { lookupJudge } from "./lookups.js";
import { objectObstacles, type Reading } from "./objects.js";
import { openingObstacle, unreadMetadata, unsavedWeights } from "./opening.js";
import type { Load, Obstacle } from "./types.js";
import { usesOf } from "./uses.js";
import { weightJudge } from "./weights.js";

export interface LoadOptions {
  /** As in `load_model`. */
  compile?: boolean;
}

export interface LoadJudge {
  /** The recorded release that is nearest to the one that wrote the file. */
  writer: string | undefined;
  /** The layers that hold Python bytecode. */
  lambdas: string[];
  /** The layers whose weights could not be compared with their config. */
  unweighed: string[];
  judge(release: string, options?: LoadOptions): Load;
}

const TRANSLATED: Obstacle = {
  cause: "config",
  stage: "building",
  what: "Keras 1 wrote it. This Keras translates most of Keras 1's arguments, but not all.",
  layers: [],
  mayPass: true,
};

/** Reads the config once, so that each further release costs little. May throw `DamagedFileError`. */
export function loadJudge(file: KerasFile): LoadJudge {
  const isSavedModel = file.container === "saved-model";
  const isArchive = file.container.startsWith("keras-");
  const isWhole = (isArchive || file.container === "h5-model") && file.config !== undefined;
  // No release loads a config alone, but one that describes no model must not be called whole.
  if (file.container === "config") readLayerGraph(file);
  const graph = isWhole ? readLayerGraph(file) : undefined;
  const config = graph || isSavedModel ? toValue(file.config ?? null) : null;
  const writer = releaseThatWrote(file.writtenBy);
  const uses = usesOf(config, file);
  const withBytecode = new Set(uses.filter(holdsBytecode));
  const quirks = isSavedModel ? new Map() : quirksOf(config);
  const weights = graph && weightJudge(file, graph, uses, writer);
  const behaviour = graph && behaviourJudge(file, graph, uses, writer);
  const unsaved = graph && unsavedWeights(file, graph.model);
  const defects = graph && defectJudge(graph.model);
  const lookups = lookupJudge(file, uses, writer);
  const minor = /^\d+\.\d+/.exec(file.writtenBy ?? "")?.[0];
  const isOfUnknownRelease = graph?.generation === 1 || (minor?.[0] === "3" && minor !== writer);

  function obstaclesFor(release: string): Obstacle[] {
    const opening = unsaved ?? openingObstacle(file, release);
    const isFinal =
      opening?.cause === "format" && !/^(extension|folder-in-zip)$/.test(opening.fault);
    if (isFinal) return [opening];
    if (graph?.generation === 1 && isStandalone(release)) return [TRANSLATED];
    const reading: Reading = { release, isArchive, isSavedModel, isOfUnknownRelease };
    const made = uses.flatMap((use) =>
      withBytecode.has(use)
        ? [...bytecodeObstacles(use, reading, writer), ...objectObstacles(use, reading)]
        : objectObstacles(use, reading),
    );
    const layout = layoutObstacles(quirks, release);
    const building = made.filter(({ stage }) => stage === "building");
    const compiling = [
      ...made.filter(({ stage }) => stage === "compiling"),
      ...lackingWeightMode(file, release),
    ];
    const weighing = weights?.obstacles(release) ?? [];
    const found = [
      ...(opening ? [opening] : []),
      ...(isSavedModel ? unreadMetadata(writer, release) : []),
      ...layout.before,
      ...building,
      ...layout.after,
      ...(defects?.(release) ?? []),
      ...lookups(release),
      ...(isArchive ? [...compiling, ...weighing] : [...weighing, ...compiling]),
      ...(behaviour?.(release) ?? []),
    ];
    return found.sort((a, b) => Number(a.stage === "running") - Number(b.stage === "running"));
  }

  return {
    writer,
    lambdas: [...withBytecode].flatMap(({ layers }) => layers),
    unweighed: weights?.unweighed ?? [],
    judge(release, { compile = true } = {}) {
      // These releases do not pass `compile` on to the reader of .h5 files.
      const compiles = compile || (!isArchive && within("3.0..3.2", release));
      const met = obstaclesFor(release).filter(({ stage }) => compiles || stage !== "compiling");
      const obstacles = met.filter(({ isTolerated }) => !isTolerated);
      const tolerated = met.filter(({ isTolerated }) => isTolerated);
      const fails = obstacles.some(({ mayPass }) => !mayPass);
      const loads = fails ? false : obstacles.length > 0 ? null : true;
      return { release, loads, obstacles, tolerated };
    },
  };
}

export function judgeLoad(file: KerasFile, release: string, options?: LoadOptions): Load {
  return loadJudge(file).judge(release, options);
}
