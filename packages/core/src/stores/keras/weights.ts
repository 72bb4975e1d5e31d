// The two ways in which Keras lays weights out in HDF5.
import { DamagedFileError, overLimit } from "../../base/errors.js";
import { limits } from "../../base/limits.js";
import { compareNaturally } from "../../base/names.js";
import { type Group, lookUp } from "../../codecs/hdf5/read.js";
import type {
  NamedWeight,
  SavedObject,
  WeightsByPath,
  WeightsByPosition,
} from "../../model/keras-file.js";
import { type Part, tensorOf } from "./datasets.js";

export function textAttribute(group: Group | undefined, name: string): string | undefined {
  const value = group?.attributes.get(name);
  return typeof value === "string" ? value : undefined;
}

export function childGroup(group: Group, name: string): Group | undefined {
  const child = group.children.get(name);
  return child?.kind === "group" ? child : undefined;
}

/** A list that is too long for one attribute is split over `name0`, `name1` and so on. */
function listAttribute({ attributes, path }: Group, name: string, file: string): string[] {
  const names = attributes.has(name) ? [name] : [];
  while (!attributes.has(name) && attributes.has(name + names.length)) {
    names.push(name + names.length);
  }
  return names.flatMap((each) => {
    const list = attributes.get(each);
    if (Array.isArray(list)) return list;
    throw new DamagedFileError(file, `${each} of /${path} is not a list of names`);
  });
}

/** Before Keras 1.0, groups and datasets were only counted: `layer_0/param_0`. */
function numbered({ attributes, children }: Group, attribute: string, stem: string) {
  const count = attributes.get(attribute);
  if (typeof count !== "number") return undefined;
  return Array.from({ length: Math.min(count, children.size + 1) }, (_, at) => `${stem}_${at}`);
}

/** The group that lists layers, which is where `load_weights` looks. */
export function layerListOf(root: Group): Group | undefined {
  const listsLayers = (group: Group | undefined) =>
    ["layer_names", "layer_names0", "nb_layers"].some((name) => group?.attributes.has(name));
  return [root, childGroup(root, "model_weights")].find(listsLayers);
}

export function weightsByPosition({ root, path }: Part, list: Group): WeightsByPosition {
  const absent = (group: Group, name: string) =>
    new DamagedFileError(path, `its group /${group.path} lists ${name}, which is not there`);
  const weightsIn = (group: Group): NamedWeight[] =>
    (numbered(group, "nb_params", "param") ?? listAttribute(group, "weight_names", path)).map(
      (name) => {
        const dataset = lookUp(root, group, name);
        if (dataset?.kind !== "dataset") throw absent(group, name);
        return { name, tensor: tensorOf(dataset) };
      },
    );
  const names = numbered(list, "nb_layers", "layer") ?? listAttribute(list, "layer_names", path);
  const byGroup = new Map<Group, NamedWeight[]>();
  const layers = names.map((name) => {
    const group = lookUp(root, list, name);
    if (group?.kind !== "group") throw absent(list, name);
    if (byGroup.has(group)) throw new DamagedFileError(path, `it lists the layer ${name} twice`);
    const weights = weightsIn(group);
    byGroup.set(group, weights);
    return { name, weights };
  });
  const topLevel = childGroup(list, "top_level_model_weights");
  const optimizer = childGroup(root, "optimizer_weights");
  return {
    by: "position",
    layers,
    topLevel: topLevel && weightsIn(topLevel),
    optimizer: optimizer ? weightsIn(optimizer) : [],
  };
}

/** One object's variables may be spread over several shards. */
export function weightsByPath(parts: readonly Part[]): WeightsByPath {
  const objects = new Map<string, SavedObject>();
  let backslashes = false;
  function visit(group: Group, file: string): void {
    const vars = childGroup(group, "vars");
    if (vars) {
      const path = group.path.replaceAll("\\", "/");
      if (path.split("/").length > limits.hdf5Depth) {
        throw overLimit(file, "its layers are nested too deeply", String(limits.hdf5Depth));
      }
      backslashes ||= path !== group.path;
      const object = objects.get(path) ?? { path, name: undefined, variables: new Map() };
      objects.set(path, object);
      object.name ??= textAttribute(vars, "name");
      for (const [name, child] of vars.children) {
        if (child.kind === "dataset") object.variables.set(name, tensorOf(child));
      }
    }
    for (const child of group.children.values()) if (child.kind === "group") visit(child, file);
  }
  for (const { root, path } of parts) visit(root, path);
  for (const object of objects.values()) {
    object.variables = new Map([...object.variables].sort(([a], [b]) => compareNaturally(a, b)));
  }
  return { by: "path", objects, backslashes };
}
