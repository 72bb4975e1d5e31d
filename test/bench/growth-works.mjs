// What the growth benchmark runs. `prepare` writes the input at a size, and `says` is part of the right answer.
import { writeFileSync as write } from "node:fs";
import * as inputs from "./growth-inputs.mjs";

const { binary, checkpoint, kerasModel, layersGraph, log, numbered, range, safetensors } = inputs;

const kernels = (count, scope = "") => range(count).map((at) => `${scope}layer_${at}/kernel`);
const withSteps = (count, scope) =>
  kernels(count, scope).flatMap((key) => [key, key.replace("kernel", "step")]);
const denses = (count, name = "dense") => range(count).map((at) => numbered(name, at));
const experts = (count, block, leaf) =>
  range(count).map(
    (at) => `layers/${at >> 7}/${block}/experts/${(at >> 1) & 63}/w${1 + (at & 1)}/${leaf}`,
  );
const pairing = (wanted, stored) => ({
  prepare(size) {
    checkpoint("wanted", wanted(size));
    checkpoint("stored", stored(size));
  },
  command: "diff wanted stored",
  says: "The restore fails",
});
const denseKernels = (count) => denses(count).map((name) => `${name}/kernel`);
const graphPair = (opAt) => (nodes) => {
  write("old.pb", binary(layersGraph(nodes)));
  write("new.pb", binary(layersGraph(nodes, opAt)));
};

const kerasWorks = (suffix, otherRelease, otherSuffix) =>
  [
    {
      name: "check",
      title: `Check a \`${suffix}\` of 500 layers`,
      command: `check old${suffix} --keras ${otherRelease}`,
      says: "this model",
    },
    {
      name: "diff",
      title: "Diff it with one whose layers have other names",
      command: `diff new${suffix} old${suffix}`,
      says: "the file has no weights for fc_500",
      other: (layers) => [denses(layers + 1, "fc")],
    },
    {
      name: "weights",
      title: "Write its weights for that model",
      command: `fix new${suffix} old${suffix} --guess -o out/model.weights.h5`,
      says: "changes",
      other: (layers) => [denses(layers + 1, "fc")],
    },
    {
      name: "graph",
      title: "Compare its structure with an edited copy",
      command: `diff old${suffix} new${suffix} --graph`,
      says: "differs: 1 change",
      other: (layers) => [denses(layers), (at) => (at === 99 ? "tanh" : "relu")],
    },
    {
      name: "fix",
      title: `Convert it to a \`${otherSuffix}\``,
      command: `fix old${suffix} --keras ${otherRelease} -o out/model${otherSuffix}`,
      says: "No error remains",
    },
  ].map(({ name, other, ...work }) => ({
    ...work,
    name: `${suffix.slice(1)}-${name}`,
    size: 500,
    async prepare(layers) {
      await kerasModel(`old${suffix}`, denses(layers));
      if (other) await kerasModel(`new${suffix}`, ...other(layers));
    },
  }));

export const works = [
  {
    name: "list",
    title: "List 10,000 keys",
    size: 10_000,
    prepare: (keys) => checkpoint("model", kernels(keys)),
    command: "inspect model",
    says: "0,000 tensors",
  },
  {
    name: "pair-scope",
    title: "Pair 10,000 keys in a new scope",
    size: 10_000,
    ...pairing((keys) => kernels(keys, "model/"), kernels),
  },
  {
    name: "pair-equal",
    title: "Pair 400 equal layers with 800",
    size: 400,
    ...pairing((layers) => denseKernels(layers * 2), denseKernels),
  },
  {
    name: "pair-experts",
    title: "Pair 5,600 renamed keys of experts",
    size: 5_600,
    ...pairing(
      (keys) => experts(keys, "moe", "kernel"),
      (keys) => experts(keys, "mlp", "weights"),
    ),
  },
  {
    name: "pair-counters",
    title: "Pair 2,000 layers that each have a step counter",
    size: 2_000,
    ...pairing((layers) => withSteps(layers, "model/"), withSteps),
  },
  {
    name: "folder",
    title: "Check a folder of 1,900 files with no state file",
    size: 1_900,
    prepare: inputs.crowdedFolder,
    command: "check run",
    says: "is whole",
  },
  {
    name: "graph-binary",
    title: "Diff a binary graph of 24,000 nodes",
    size: 24_000,
    prepare: (nodes) => write("graph", binary(layersGraph(nodes))),
    command: "diff graph model",
    says: "The restore succeeds",
  },
  ...[
    [
      "text",
      "Diff a text graph of 144,000 nodes, 20 MB",
      "diff graph model",
      "The restore succeeds",
    ],
    ["check", "Check that graph", "check graph", "This graph is sound"],
  ].map(([name, title, command, says]) => ({
    name: `graph-${name}`,
    title,
    size: 144_000,
    prepare: (nodes) => write("graph", layersGraph(nodes)),
    command,
    says,
  })),
  {
    name: "graph-constant",
    title: "Check a text graph that is one constant, 20 MiB",
    size: 8 * 2 ** 20,
    prepare: (bytes) => write("graph.pbtxt", inputs.constantGraph(bytes)),
    command: "check graph.pbtxt",
    says: "This graph is sound",
  },
  {
    name: "graph-fix",
    title: "Rewrite each node of a chain of 20,000",
    size: 20_000,
    prepare: (nodes) => write("graph.pb", binary(inputs.chainGraph(nodes))),
    command: "fix graph.pb --runtime 1.2 -o out/graph.pb",
    says: "0,000 changes. No error remains",
  },
  {
    name: "structure-one",
    title: "Compare two graphs of 12,000 nodes, one changed",
    size: 12_000,
    prepare: graphPair((step) => (step === 999 ? "Sub" : "Mul")),
    command: "diff old.pb new.pb --graph",
    says: "The structure differs",
  },
  {
    name: "structure-many",
    title: "The same, with one in a hundred changed",
    size: 12_000,
    prepare: graphPair((step) => (step % 83 === 0 ? "Sub" : "Mul")),
    command: "diff old.pb new.pb --graph",
    says: "The structure differs",
  },
  ...kerasWorks(".h5", "3.15", ".keras"),
  ...kerasWorks(".keras", "2.15", ".h5"),
  {
    name: "safetensors",
    title: "Compare the values of 10,000 safetensors keys",
    size: 10_000,
    prepare(keys) {
      for (const name of ["old", "new"]) safetensors(`${name}.safetensors`, kernels(keys));
    },
    command: "diff old.safetensors new.safetensors --values",
    says: "No value differs",
  },
  {
    name: "steps",
    title: "Read 50 saves of 256 KiB with `--steps`",
    size: 50,
    prepare: (saves) => inputs.run(saves, 16, 64),
    command: "inspect run --steps",
    says: "whole and finite",
  },
  {
    name: "log",
    title: "Explain a 1 MB log",
    size: 1e6,
    prepare: (bytes) => write("log", log.repeat(bytes / log.length)),
    command: "explain log",
    says: "graph-built-twice",
  },
  {
    name: "log-blank",
    title: "Explain 1.5 MiB of blank lines",
    size: 1.5 * 2 ** 20,
    prepare: (bytes) => write("log", "\n".repeat(bytes) + log),
    command: "explain log",
    says: "graph-built-twice",
  },
];
