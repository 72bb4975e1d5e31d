// Tells a model's weights from the state that training keeps beside them.
import { groupBy } from "../../base/collections.js";
import { sameShape } from "../../model/comparison.js";
import { VALUE_ATTRIBUTE } from "../../model/object-keys.js";
import type { ObjectValue } from "../../model/object-values.js";
import type { TensorType } from "../../report/types.js";
import type { Item } from "../pairing/types.js";
import { splitNames } from "./split-names.js";

export type Role =
  | { kind: "weight" }
  /** Kept for the variable `base`. `name` is the same for every variable: "Adam_1", "Adam/m". */
  | { kind: "slot" | "average"; base: string; name: string }
  /** A counter, a setting, or a slot that only its position ties to a variable. */
  | { kind: "counter"; name: string };

export interface Tensor extends Item {
  role: Role;
  /** The optimizer that it belongs to, where its name tells. */
  optimizer?: string;
}

export const isWeight = ({ role }: Tensor) => role.kind === "weight";

/** The list itself where all are weights, as in a large model that was saved for use. */
export const weightsAmong = (tensors: Tensor[]) =>
  tensors.every(isWeight) ? tensors : tensors.filter(isWeight);

export interface Keyed extends TensorType {
  key: string;
}

const OPTIMIZER =
  /^(Adam|AdamW|Ada[mM]ax|Nadam|LazyAdam|Adagrad(?:DA)?|ProximalAdagrad|Adadelta|Adafactor\w*?|RMS[pP]rop|Momentum|Ftrl|SGD|LAMB|LARS|\w*Optimizer)(?:_\d+)?$/;
/** Slot names that could also be a layer's weights, so they count only beside their variable. */
const PLAIN_SLOT =
  /^(m|v|vhat|momentum|rms|mg|accumulator|linear|accum_grad|accum_var|(adam|lamb)_[mv])(_\d+)?$/;
const AVERAGE = /^ExponentialMovingAverage(_\d+)?$/;
/** What `zero_debias` keeps under an average's name. */
const DEBIASING = /^(biased|local_step)(_\d+)?$/;
/** A partitioned variable's slots keep "part_0" in their key, or the tail of it. */
const PARTITION = /^(part|art|rt|t)?_\d+$/;
const PLAIN_AVERAGE = /^(ema|average|avg|shadow|MovingAverage)$/i;
/** Kept beside a variable, yet part of what the model computes. */
const NOT_A_SLOT = /mask|threshold|quant|^(min|max|u|g|scale)$/i;
const COUNTER =
  /^(global_?step|step|epoch|iter|iterations|save_counter|beta\d?_power|learning_rate|lr|(current_)?loss_scale|good_steps)(_\d+)?$/i;

const TELLING = [OPTIMIZER, AVERAGE, COUNTER];

const WEIGHT: Role = { kind: "weight" };
const withoutSuffix = (name: string) => name.replace(/_\d+$/, "");
const isScalar = ({ shape }: Keyed) => shape?.length === 0;

type Lookup = (name: string) => Keyed | undefined;

/** The variable that a name ends with, before its last segment: optimizers put scopes in front. */
function baseOf(path: string[], named: Lookup): Keyed | undefined {
  const MOST_EXTRA_SCOPES = 12;
  for (let start = 0; start < Math.min(path.length - 1, MOST_EXTRA_SCOPES); start++) {
    const base = named(path.slice(start, -1).join("/"));
    if (base) return base;
  }
  return undefined;
}

type Classified = Pick<Tensor, "role" | "optimizer">;
const PLAIN: Classified = { role: WEIGHT };

/** State whose name says what it is, whether or not its variable is at hand. */
function labelledState(path: string[], named: Lookup): Classified | undefined {
  const leaf = path.at(-1) ?? "";
  const variableOf = (state: string[]) => {
    const whole = PARTITION.test(state.at(-2) ?? "") ? state.slice(0, -1) : state;
    const base = baseOf(state, named) ?? baseOf(whole, named);
    return base?.key ?? state.slice(0, -1).join("/");
  };
  if (path.length < 2) return undefined;
  const optimizer = OPTIMIZER.exec(leaf)?.[1];
  if (optimizer) return { role: { kind: "slot", base: variableOf(path), name: leaf }, optimizer };
  if (AVERAGE.test(leaf)) return { role: { kind: "average", base: variableOf(path), name: leaf } };
  const averageAt = DEBIASING.test(leaf) ? path.findIndex((segment) => AVERAGE.test(segment)) : -1;
  if (averageAt < 1) return undefined;
  const base = variableOf(path.slice(0, averageAt + 1));
  return { role: { kind: "average", base, name: `${path[averageAt]}/${leaf}` } };
}

/** `leaves` are the last segments of all names. */
function byName(
  tensor: Keyed,
  path: string[],
  named: Lookup,
  leaves: ReadonlySet<string>,
): Classified {
  const labelled = labelledState(path, named);
  if (labelled) return labelled;
  const leaf = path.at(-1) ?? "";
  const ownerAt = path.findIndex((segment, at) => at < path.length - 1 && OPTIMIZER.test(segment));
  const optimizer = ownerAt < 0 ? undefined : withoutSuffix(path[ownerAt] ?? "");
  const base = leaves.has(path.at(-2) ?? "") ? baseOf(path, named) : undefined;
  const fits = base?.shape && tensor.shape && sameShape(base.shape, tensor.shape);
  if (base && fits && !NOT_A_SLOT.test(leaf)) {
    const kind = PLAIN_AVERAGE.test(leaf) ? "average" : "slot";
    const owner = optimizer ?? (/^adam_/.test(leaf) ? "AdamWeightDecay" : undefined);
    return {
      role: { kind, base: base.key, name: optimizer ? `${optimizer}/${leaf}` : leaf },
      optimizer: owner,
    };
  }
  if (optimizer && (isScalar(tensor) || /^Variable(_\d+)?$/.test(leaf))) {
    return {
      role: { kind: "counter", name: [optimizer, ...path.slice(ownerAt + 1)].join("/") },
      optimizer,
    };
  }
  if (isScalar(tensor) && COUNTER.test(leaf))
    return { role: { kind: "counter", name: withoutSuffix(leaf) } };
  return PLAIN;
}

/** `nameOf` gives the name that a Saver knows a tensor by, where that is not its key. */
export function namedTensors(
  tensors: readonly Keyed[],
  nameOf: (key: string) => string = (key) => key,
): Tensor[] {
  const { paths, words } = splitNames(tensors.map(({ key }) => nameOf(key)));
  const leaves = new Set<string>();
  for (const path of paths) leaves.add(path.at(-1) as string);
  // Only a name with one of these words, or with a leaf before its own, can be other than a weight.
  const telling = new Set(words.filter((word) => TELLING.some((each) => each.test(word))));
  const isTelling = (word: string) => telling.has(word);
  const mayBeState = (path: string[]) =>
    leaves.has(path.at(-2) ?? "") || (telling.size > 0 && path.some(isTelling));
  // A model with no state beside its weights never asks.
  let all: Map<string, Keyed> | undefined;
  const named: Lookup = (name) => {
    all ??= new Map(tensors.map((tensor) => [nameOf(tensor.key), tensor]));
    return all.get(name);
  };
  const described = tensors.map((tensor, at): Tensor => {
    const { key, dtype, shape } = tensor;
    const path = paths[at] as string[];
    const { role, optimizer } = mayBeState(path) ? byName(tensor, path, named, leaves) : PLAIN;
    return { key, path, dtype, shape, role, optimizer };
  });
  // A suffix of no known optimizer is a slot only if several variables have it.
  const unfamiliar = described.filter(
    ({ role, optimizer, path }) =>
      role.kind === "slot" && !optimizer && !PLAIN_SLOT.test(path.at(-1) ?? ""),
  );
  for (const [only, ...others] of groupBy(unfamiliar, ({ path }) => path.at(-1)).values()) {
    if (only && others.length === 0) only.role = WEIGHT;
  }
  return described;
}

export function objectTensors(
  tensors: readonly Keyed[],
  values: ReadonlyMap<string, ObjectValue>,
): Tensor[] {
  return tensors.map((tensor) => {
    const { key, dtype, shape } = tensor;
    const value = values.get(key);
    if (!value) return { key, dtype, shape, path: [key], role: WEIGHT };
    const { attribute, slot, optimizerDepth } = value;
    const path = attribute === VALUE_ATTRIBUTE ? value.path : [...value.path, attribute];
    let role = WEIGHT;
    if (slot)
      role = {
        kind: slot.name === "average" ? "average" : "slot",
        base: slot.variableKey,
        name: slot.name,
      };
    else if (optimizerDepth !== undefined)
      role = { kind: "counter", name: path.slice(optimizerDepth).join("/") };
    else if (isScalar(tensor) && COUNTER.test(path.at(-1) ?? ""))
      role = { kind: "counter", name: path.at(-1) ?? "" };
    return {
      key,
      dtype,
      shape,
      path,
      role,
      optimizer: optimizerDepth === undefined ? undefined : path.slice(0, optimizerDepth).join("."),
    };
  });
}
