// The arguments of a layer's call, which each generation passes in its own way.
import { kindOf } from "../../../keras/graph/kinds/index.js";
import { attended } from "../../../keras/graph/kinds/sequences.js";
import { allLayers, isHeaded, isRecurrent } from "../../../keras/graph/layers.js";
import type { Call, Layer } from "../../../keras/graph/types.js";
import { inputsOf, jsonText, numberOf, tensorsIn } from "../../../keras/graph/values.js";
import { overrulesTraining } from "../../../keras/releases/versions.js";
import type { Conversion } from "../conversion.js";

/** Leaves one argument by position, names the others, and drops those at their defaults. */
export function tidyCall(conversion: Conversion, call: Call): void {
  const { layer, kwargs } = call;
  if (layer.origin === "operation" || layer.className === "InputLayer") return;
  const names = isHeaded(layer)
    ? ["query", "value", "key"]
    : isRecurrent(layer)
      ? ["sequences", "initial_state"]
      : [];
  for (const [at, name] of names.entries())
    if (at > 0 && at < call.args.length) kwargs.set(name, call.args[at] ?? null);
  if (names.length > 0 && call.args.length <= names.length) call.args = call.args.slice(0, 1);
  const first = names[0] ?? "inputs";
  if (call.args.length === 0 && kwargs.has(first)) {
    call.args = [kwargs.get(first) ?? null];
    kwargs.delete(first);
  }
  const [given] = call.args;
  if (isRecurrent(layer) && Array.isArray(given) && !kwargs.get("initial_state")) {
    if (given.length > 1) kwargs.set("initial_state", given.slice(1));
    call.args = given.slice(0, 1);
  }
  if (
    kwargs.get("training") === false &&
    conversion.source >= 316 &&
    conversion.target.version < 316
  )
    conversion.warnings.add(
      `${layer.name} is called with training=False, which Keras 3.16 also applies to the layers after it. Check their dropout and normalisation before you train.`,
    );
  for (const [name, value] of kwargs) {
    const isMaskless =
      name.endsWith("mask") &&
      (value === null || (Array.isArray(value) && value.every((each) => each === null)));
    const isDefault =
      layer.origin === "keras" && (value === null || (value === false && name !== "training"));
    // Up to 3.15, Keras 3 records training=False by itself, and overrules it when it trains.
    const isRecord = overrulesTraining(conversion.source);
    if (
      isMaskless ||
      isDefault ||
      (name === "training" &&
        value === false &&
        (isRecord || !allLayers(layer).some(actsInTraining)))
    )
      kwargs.delete(name);
  }
}

const actsInTraining = (layer: Layer) =>
  layer.origin === "custom" ||
  numberOf(layer.args.get("dropout")) ||
  /Dropout|Noise|^Random/.test(layer.className) ||
  (layer.className === "BatchNormalization" && layer.trainable);

function fitTrainingFlag(conversion: Conversion, { layer, kwargs }: Call): void {
  const { source, target } = conversion;
  const training = kwargs.get("training");
  if (training === true && overrulesTraining(source)) {
    if (overrulesTraining(target.version)) return;
    kwargs.delete("training");
    conversion.change("strip-argument", layer.name, "training=True, which predict overruled");
    return;
  }
  if (
    training === true &&
    target.generation === 3 &&
    (source < 300 || overrulesTraining(target.version))
  )
    throw conversion.refusal(
      layer,
      "is always called with training=True, which Keras 3 overrules when it predicts",
    );
  if (training === undefined || source >= 300 || target.generation < 3) return;
  conversion.warnings.add(
    `${layer.name} is called with training=False, which Keras 3 does not hold to that one call. Check its dropout and unfrozen normalisation before you train.`,
  );
}

/** The keywords of Keras's own layers, with the release that each came in. */
const KEYWORDS = new Map([
  ["training", 0],
  ["mask", 0],
  ["initial_state", 0],
  ["value", 0],
  ["key", 0],
  ["attention_mask", 0],
  ["return_attention_scores", 204],
  ["use_causal_mask", 210],
  ["query_mask", 300],
  ["value_mask", 300],
  ["key_mask", 300],
]);

export function fitCall(conversion: Conversion, call: Call): void {
  const { layer, kwargs } = call;
  const { target } = conversion;
  if (layer.origin === "operation" || layer.className === "InputLayer") return;
  fitTrainingFlag(conversion, call);
  if (call.args.length !== 1 && target.generation < 3)
    throw conversion.refusal(
      layer,
      "takes several arguments by position, which Keras 2 can only store by their names",
    );
  if (layer.origin !== "keras") return;
  const inputShape = inputsOf(call)[0]?.shape;
  if (inputShape) layer.builtFor ??= [inputShape];
  if (
    layer.args.get("output_padding") &&
    !target.accepts("layer", layer.className, "output_padding")
  ) {
    // It only chooses among the sizes that the output can have, and may choose the usual one.
    const plain = { ...layer, args: new Map([...layer.args, ["output_padding", null]]) };
    const [usual] =
      kindOf(layer.className)?.outputs(plain, [inputShape], { apply: () => [], call }) ?? [];
    if (usual && !usual.slice(1).includes(null) && usual.join() === call.outputs[0]?.join())
      layer.args.delete("output_padding");
  }
  if (/^(Additive)?Attention$/.test(layer.className)) {
    if (target.version >= 210 && layer.args.get("causal") === true)
      kwargs.set("use_causal_mask", true);
    if (target.version < 210 && kwargs.delete("use_causal_mask")) layer.args.set("causal", true);
  }
  if (
    layer.className === "MultiHeadAttention" &&
    target.accepts("layer", layer.className, "query_shape")
  ) {
    const shapes = attended(
      inputsOf(call).map(({ shape }) => shape),
      { call },
    );
    for (const [at, name] of ["query_shape", "value_shape", "key_shape"].entries())
      layer.args.set(name, layer.args.get(name) ?? shapes[at] ?? null);
  }
  for (const [name, value] of kwargs) {
    if (
      (KEYWORDS.get(name) ?? (conversion.crosses(300) ? Number.POSITIVE_INFINITY : 0)) >
      target.version
    )
      throw conversion.refusal(
        layer,
        `is called with ${name}=${jsonText(value).slice(0, 80)}, which Keras ${target.name} does not take`,
      );
  }
  const state = tensorsIn(kwargs.get("initial_state"));
  if (state.length > 0 && target.generation === 3) kwargs.set("initial_state", state);
  else if (state.length > 0) {
    call.args = [[...call.args, ...state]];
    kwargs.delete("initial_state");
  }
}
