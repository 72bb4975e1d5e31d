// The architecture in a Keras file. Imported lazily.
import { append, sumOf, unique } from "../base/collections.js";
import { elementCount } from "../base/dtypes.js";
import { asDamage, CkptdiffError, DamagedFileError } from "../base/errors.js";
import type { Diagnosis } from "../diagnose/diagnosis.js";
import { diagnoseDamage } from "../diagnose/files/damage.js";
import type { FileSystem } from "../io/file-system.js";
import { readLayerGraph } from "../keras/graph/read.js";
import type { Call, Layer } from "../keras/graph/types.js";
import { field, inputsOf, textOf, toValue } from "../keras/graph/values.js";
import { type HeldWeight, hasUnknownWeights, weightsWithin } from "../keras/graph/weights.js";
import type { KerasFile, KerasTensor } from "../model/keras-file.js";
import type { Architecture, ListedLayer } from "../report/architecture.js";
import {
  layerGraphIfSound,
  placeTensors,
  sizeOfWeight,
  stepsOf,
} from "../stores/keras/names/places.js";
import { findKerasFile } from "../stores/keras/open.js";

const countOf = (tensors: Iterable<KerasTensor>) =>
  sumOf(tensors, ({ dtype, shape }) => (dtype === "string" ? 0 : elementCount(shape)));

/** By the config. Null unless it tells every weight. */
function countWithin(layer: Layer, counts = (_: HeldWeight) => true): number | null {
  const held = weightsWithin(layer).filter(counts);
  const total = sumOf(held, ({ weight }) => sizeOfWeight(weight) ?? Number.NaN);
  return hasUnknownWeights(layer) || Number.isNaN(total) ? null : total;
}

/** What holds the model's weights, by the file's own names for them. */
function storedLayers({ weights }: KerasFile): [name: string, tensors: KerasTensor[]][] {
  if (weights?.by === "position") {
    const own = weights.topLevel?.length
      ? [{ name: "(the model)", weights: weights.topLevel }]
      : [];
    return [...weights.layers, ...own].map(({ name, weights }) => [
      name,
      weights.map((each) => each.tensor),
    ]);
  }
  const layers = new Map<string, KerasTensor[]>();
  for (const { path, variables } of weights?.objects.values() ?? []) {
    const [first = "", second] = stepsOf(path);
    if (/^(optimizer|(compiled?_)?(metrics|loss))$|tracker$/.test(first)) continue;
    for (const tensor of variables.values())
      append(layers, first === "layers" ? `layers/${second}` : first, tensor);
  }
  return Array.from(layers, ([path, tensors]) => [
    path ? (weights?.objects.get(path)?.name ?? path.replace("layers/", "")) : "(the model)",
    tensors,
  ]);
}

function listNetwork(
  holder: Layer,
  stored: (layer: Layer, depth: number) => number | null,
  depth = 0,
  frozen = false,
): ListedLayer[] {
  const calls = new Map<Layer, Call[]>();
  for (const call of holder.network?.calls ?? []) append(calls, call.layer, call);
  return (holder.network?.layers ?? []).flatMap((layer) => {
    const own = calls.get(layer) ?? [];
    const listed: ListedLayer = {
      name: layer.name,
      className: layer.className,
      depth,
      inputs: unique(own.flatMap(inputsOf).map(({ call }) => call.layer.name)),
      outputShapes: own[0]?.outputs.map((shape) => shape?.map((size) => size ?? -1) ?? null) ?? [],
      parameters: countWithin(layer) ?? stored(layer, depth),
      frozen: frozen || !holder.trainable || !layer.trainable,
      custom: layer.origin === "custom",
    };
    return [listed, ...listNetwork(layer, stored, depth + 1, listed.frozen)];
  });
}

function optimizerOf({ trainingConfig = null, config }: KerasFile): string | null {
  const compiled =
    config instanceof Object && "compile_config" in config ? config.compile_config : trainingConfig;
  const settings = toValue(compiled ?? null);
  const optimizer = field(settings, "optimizer_config") ?? field(settings, "optimizer");
  return (textOf(optimizer) ?? textOf(field(optimizer, "class_name")))?.replace(/^.*>/, "") ?? null;
}

export function architectureOf(file: KerasFile): Architecture {
  const graph = layerGraphIfSound(file);
  const model = graph?.model;
  const held = new Map<Layer, KerasTensor[]>();
  for (const [key, { holders }] of placeTensors(file, graph)) {
    for (const layer of holders) append(held, layer, file.tensors.get(key) as KerasTensor);
  }
  // By position, a nested model's weights are one list, which cannot be split at a custom layer.
  const stored = (layer: Layer, depth: number) =>
    file.weights && (file.weights.by === "path" || depth === 0)
      ? countOf(held.get(layer) ?? [])
      : null;
  const plain = storedLayers(file).map(
    ([name, tensors]): ListedLayer => ({
      name,
      className: null,
      depth: 0,
      inputs: [],
      outputShapes: [],
      parameters: countOf(tensors),
      frozen: false,
      custom: false,
    }),
  );
  const storedCount = file.weights ? sumOf(plain, ({ parameters }) => parameters ?? 0) : null;
  return {
    container: file.container,
    writtenBy: file.writtenBy ?? null,
    backend: file.backend ?? null,
    name: model?.name ?? null,
    className: model?.className ?? null,
    parameters: (model && countWithin(model)) ?? storedCount,
    trainableParameters: model ? countWithin(model, ({ trainable }) => trainable) : null,
    optimizer: optimizerOf(file),
    layers: model?.network ? listNetwork(model, stored) : plain,
  };
}

/** Why the layers are not listed, if the config is damaged. Weights still list without it. */
export function diagnoseConfig(file: KerasFile): Diagnosis | undefined {
  try {
    readLayerGraph(file);
    return undefined;
  } catch (error) {
    const { findings } = diagnoseDamage(asDamage(error), "keras");
    const severity = file.container === "config" ? "error" : "warning";
    return { findings: findings.map((each) => ({ ...each, severity })) };
  }
}

/** A SavedModel lists without its layers where they cannot be read. */
export async function architectureOfSavedModel(files: FileSystem, folder: string) {
  try {
    const file = await findKerasFile(files, folder);
    return file && architectureOf(file);
  } catch (error) {
    if (error instanceof DamagedFileError || error instanceof CkptdiffError) return undefined;
    throw error;
  }
}
