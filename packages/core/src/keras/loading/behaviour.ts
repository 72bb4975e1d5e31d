// What loads without a word and then computes something else.

import type { KerasFile } from "../../model/keras-file.js";
import { allLayers } from "../graph/layers.js";
import type { Call, LayerGraph } from "../graph/types.js";
import { inputsOf, numbersOf } from "../graph/values.js";
import { ACTIVATION_INPUTS, activationValues } from "../releases/recorded.js";
import { isKeras3, isStandalone, within } from "../releases/spans.js";
import { overrulesTraining, versionOf } from "../releases/versions.js";
import { maskJudge } from "./masking.js";
import { preprocessingJudge } from "./preprocessing.js";
import { changed, type Obstacle } from "./types.js";
import type { Use } from "./uses.js";

function changedActivation({ name, layers }: Use, writer: string, release: string) {
  const [before, after] = [writer, release].map((each) => activationValues(each, name));
  const differs = (at: number) => Math.abs((before?.[at] ?? 0) - (after?.[at] ?? 0)) > 1e-3;
  // The input 1 makes the plainest example.
  const at = [ACTIVATION_INPUTS.indexOf(1), ...ACTIVATION_INPUTS.keys()].find(differs);
  if (!before || !after || at === undefined) return [];
  const what = `${name}(${ACTIVATION_INPUTS[at]}) was ${before[at]} where the model was saved, and is ${after[at]} in this Keras.`;
  return [changed(what, layers)];
}

function changedUpsampling({ name, config, layers }: Use, writer: string, release: string) {
  const isBilinear = name === "UpSampling2D" && config?.get("interpolation") === "bilinear";
  if (!isBilinear || isStandalone(writer) === isStandalone(release)) return [];
  const what =
    "Bilinear upsampling samples half a pixel apart in standalone Keras and in later ones.";
  return [changed(what, layers)];
}

const DEFAULT_SALT = 0xdecafcaffe;

/** Old releases save a salt for a layer that had none, and any salt selects another hash function. */
function addedSalt({ layer: { className, args, name } }: Call): Obstacle[] {
  const salt = className === "Hashing" ? numbersOf(args.get("salt")) : undefined;
  if (!salt?.every((each) => each === DEFAULT_SALT)) return [];
  const what =
    "Hashing was saved with Keras's default salt. Unless the program passed that salt itself, the loaded layer puts values in other bins.";
  return [{ ...changed(what, [name]), mayPass: true }];
}

/** Up to 2.1 the variance starts at zero, and 2.1's files may state the same version as 2.2's. */
function flooredVariance({ kind, name, layers }: Use, writer: string, release: string) {
  if (kind !== "layer" || name !== "Normalization") return [];
  if (!within("2.0..2.2", writer) || !within("2.4..", release)) return [];
  const what =
    "Normalization's variance may be zero, as when it was never adapted. Its writer then divided by zero, and this Keras divides by a small number instead.";
  return [{ ...changed(what, layers), mayPass: true }];
}

function worksAcross(call: Call): boolean {
  const { args, module, origin } = call.layer;
  const axes = numbersOf(args.get("axis"));
  if (!axes || module !== undefined || origin !== "keras") return false;
  // One mean and one variance serve along any axis.
  if ([args.get("mean"), args.get("variance")].every((each) => typeof each === "number"))
    return false;
  const last = (inputsOf(call)[0]?.shape?.length ?? 0) - 1;
  return axes.length !== 1 || (axes[0] !== -1 && axes[0] !== last);
}

/**
 * Keras 3's reader of .h5 files takes `axis` out of a layer's config, and puts back only a list of
 * one, and from 3.9 a number. The layer then works along its last axis.
 */
function droppedAxis(call: Call, release: string): Obstacle[] {
  const { args, className, name, weights } = call.layer;
  const axis = args.get("axis");
  const isKept = Array.isArray(axis) ? axis.length === 1 : within("3.9..", release);
  if (!isKeras3(release) || isKept) return [];
  const what = `This Keras drops axis=${JSON.stringify(axis)} from a ${className} in an .h5 file, and uses the last axis.`;
  const shape = inputsOf(call)[0]?.shape;
  const [first = -1, ...more] = numbersOf(axis) ?? [];
  // Weights of another shape than the stored ones make the load fail instead.
  if (weights?.length && (more.length > 0 || shape?.at(first) !== shape?.at(-1)))
    return [{ cause: "config", stage: "weights", what, layers: [name] }];
  return [{ ...changed(what, [name]), mayPass: shape === undefined }];
}

const DIFFERS_IN_TRAINING = /^Random|Dropout|Noise|^BatchNormalization$/;

const isFixedInTraining = ({ kwargs, layer }: Call) =>
  kwargs.get("training") === true &&
  allLayers(layer).some(({ className }) => DIFFERS_IN_TRAINING.test(className));

function changedMode(layers: string[], writer: string, release: string): Obstacle[] {
  const [overrode, overrides] = [writer, release].map((each) => overrulesTraining(versionOf(each)));
  if (layers.length === 0 || overrode === overrides) return [];
  const what = overrode
    ? "A call is saved with training=True. Its writer overrode that in predict, and this Keras obeys it."
    : "A call is saved with training=True. Its writer obeyed that in predict, and this Keras overrides it.";
  return [changed(what, layers)];
}

export function behaviourJudge(
  file: KerasFile,
  graph: LayerGraph,
  uses: readonly Use[],
  stated: string | undefined,
) {
  const writer = stated ?? (graph.generation === 3 ? "3.0" : "2.15");
  const calls = allLayers(graph.model).flatMap(({ network }) => network?.calls ?? []);
  const across = calls.filter(worksAcross);
  const salted = calls.flatMap(addedSalt);
  const fixed = calls.filter(isFixedInTraining).map(({ layer }) => layer.name);
  const masking = maskJudge(file, graph, writer);
  const preparing = preprocessingJudge(graph.model, writer, file.weights?.by === "position");
  const activations = uses.filter(({ kind }) => kind === "activation");
  const drifting = uses.filter(({ name }) => name === "UpSampling2D" || name === "Normalization");
  return (release: string): Obstacle[] => [
    ...masking(release),
    ...preparing(release),
    ...activations.flatMap((use) => changedActivation(use, writer, release)),
    ...drifting.flatMap((use) => changedUpsampling(use, writer, release)),
    ...drifting.flatMap((use) => flooredVariance(use, writer, release)),
    ...salted,
    ...across.flatMap((call) => droppedAxis(call, release)),
    ...changedMode(fixed, writer, release),
  ];
}
