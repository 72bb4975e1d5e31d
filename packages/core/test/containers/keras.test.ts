// One model, saved by four releases of Keras in every container that each has.
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { deflateRawSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { memoryFiles } from "../../../../test/support/memory-files.js";
import { encodeHdf5 } from "../../src/codecs/hdf5/write/index.js";
import { Inflater } from "../../src/io/inflate.js";
import { check } from "../../src/jobs/check.js";
import { diff } from "../../src/jobs/diff.js";
import { inspect } from "../../src/jobs/inspect.js";
import { openCheckpoint } from "../../src/jobs/open-checkpoint.js";
import { verifyValues } from "../../src/jobs/values.js";
import { diskFiles } from "../../src/node/disk-files.js";
import { nodeFiles } from "../../src/node/files.js";
import { openKerasFile } from "../../src/stores/keras/open.js";
import { parsePythonJson } from "../../src/stores/keras/python-json.js";
import { parsePythonYaml } from "../../src/stores/keras/python-yaml.js";
import { openKerasStore } from "../../src/stores/keras/store.js";
import { encodeKerasFile } from "../../src/stores/keras/write.js";
import { collect, contentsOf, digest, FIXTURES, fixture, holding, opened } from "./support.js";

const at = (path) => `${FIXTURES}/keras/${path}`;
const weights = JSON.parse(Buffer.from(fixture("keras/weights.json")).toString());
const codesOf = ({ findings }) => findings.map(({ code }) => code);

const NAMED = [
  ["standalone-2.2/model.h5", "h5-model", "2.2.5"],
  ["standalone-2.2/json", "h5-weights", "2.2.5"],
  ["standalone-2.2/yaml/weights.h5", "h5-weights", "2.2.5"],
  ["2.4/model.h5", "h5-model", "2.4.0"],
  ["2.15/model.h5", "h5-model", "2.15.0"],
  ["2.15/weights.h5", "h5-weights", "2.15.0"],
  ["2.15/model.keras", "keras-zip", "2.15.0"],
  ["3.15/model.h5", "h5-model", "3.15.1"],
  ["3.15/model.keras", "keras-zip", "3.15.1"],
  ["3.15/deflated.keras", "keras-zip", "3.15.1"],
  ["3.15/zip64.keras", "keras-zip", "3.15.1"],
  ["3.15/in-a-folder.keras", "keras-zip", "3.15.1"],
  ["3.15/unzipped", "keras-folder", "3.15.1"],
  ["3.15/model.weights.h5", "weights-h5", null],
  ["3.15/sharded", "weights-sharded", null],
];

describe.each(NAMED)("%s", (path, container, writtenBy) => {
  test("gives each weight by its layer's name", async () => {
    const reader = await openCheckpoint(diskFiles, at(path));
    const found = {};
    for (const name of Object.keys(weights))
      found[name] = digest(await collect(reader.bytes(name)));
    expect(found).toEqual(weights);
  });

  test("lists as what it is", async () => {
    const { keras, findings } = await inspect(diskFiles, at(path), { stats: true });
    expect(findings).toEqual([]);
    expect(keras).toMatchObject({ container, writtenBy, parameters: 160 });
  });

  test("has the values of the model in another container", async () => {
    const { entries, findings, values } = await diff(diskFiles, at("2.15/weights.h5"), at(path), {
      values: true,
    });
    const equal = entries.filter(({ values }) => values?.differing === 0);
    expect(findings.filter(({ severity }) => severity !== "note")).toEqual([]);
    expect(values.scopes.map(({ scope }) => scope)).toContain("block/inner_a");
    expect(equal.map(({ label }) => label).sort()).toEqual(Object.keys(weights).sort());
  });
});

test.each([
  "standalone-2.2/yaml/architecture.yaml",
  "standalone-2.2/json/weights.h5",
  "2.4/saved-model",
  "2.15/saved-model",
  "2.15/model.keras",
  "3.15/model.h5",
])("%s shows the layers", async (path) => {
  const { keras } = await inspect(diskFiles, at(path));
  expect(keras).toMatchObject({ name: "classifier", parameters: 160, trainableParameters: 120 });
  const layers = keras.layers.filter(({ className }) => className !== "InputLayer");
  expect(layers.map((each) => [each.name, each.depth, each.parameters, each.frozen])).toEqual([
    ["conv", 0, 45, false],
    ["norm", 0, 20, false],
    ["block", 0, 60, false],
    ["inner_a", 1, 30, true],
    ["inner_b", 1, 30, false],
    ["relu", 0, 0, false],
    ["rnn", 0, 27, false],
    ["head", 0, 8, false],
  ]);
  expect(layers.at(-1)).toMatchObject({ inputs: ["rnn"], outputShapes: [[-1, 2]] });
});

test("a file is told by its content, whatever its name", async () => {
  for (const [path, container] of NAMED.filter(([path]) => /\.(h5|keras)$/.test(path))) {
    const { keras } = await inspect(holding(fixture(`keras/${path}`), "model.pb"), "model.pb");
    expect(keras.container).toBe(container);
  }
});

test("a changed value is reported under its layer's name", async () => {
  const [original, changed] = [1, 2].map(() => fixture("keras/3.15/model.weights.h5"));
  const { tensors } = await openKerasStore(holding(original), "file");
  changed[tensors.get("layers/dense/vars/0").pieces[0].offset + 2] ^= 1;
  const files = memoryFiles(
    new Map([
      ["a", original],
      ["b", changed],
    ]),
  );
  const { entries } = await diff(files, "a", "b", { values: true });
  expect(entries.filter(({ status }) => status !== "match")).toMatchObject([
    { key: "layers/dense/vars/0", label: "head/kernel", status: "changed" },
  ]);
});

test("an optimizer's state is not compared across containers, and the report says so", async () => {
  const report = await diff(diskFiles, at("2.15/model.h5"), at("3.15/model.keras"), {
    values: true,
  });
  expect(report.verdict).toBe("ok");
  expect(report.notChecked).toContain("The optimizer's state.");
});

test("files, shards and an unzipped folder are read by URL", async () => {
  const server = createServer(({ url, headers }, response) => {
    const path = at(url.slice(1));
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return response.writeHead(404).end();
    const bytes = readFileSync(path);
    const [, first = 0, last = bytes.length] = /(\d+)-(\d+)/.exec(headers.range) ?? [];
    const part = bytes.subarray(Number(first), Number(last) + 1);
    const range = `bytes ${first}-${Number(first) + part.length - 1}/${bytes.length}`;
    response.writeHead(206, { "content-range": range, "content-length": part.length }).end(part);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  for (const name of ["model.h5", "deflated.keras", "unzipped", "sharded/model.weights.json"]) {
    const url = `http://127.0.0.1:${server.address().port}/3.15/${name}`;
    const reader = await openCheckpoint(nodeFiles, url);
    expect(digest(await collect(reader.bytes("head/kernel")))).toBe(weights["head/kernel"]);
  }
});

test("Windows' backslashes lead to the same objects", async () => {
  const [linux, windows] = await Promise.all(
    ["model", "windows"].map((name) => openKerasFile(diskFiles, at(`2.15/${name}.weights.h5`))),
  );
  expect([linux.weights.backslashes, windows.weights.backslashes]).toEqual([false, true]);
  expect([...windows.weights.objects.keys()].sort()).toEqual(
    [...linux.weights.objects.keys()].sort(),
  );
});

test("a config that does not fit is not taken for the weights beside it", async () => {
  const config = Buffer.from(fixture("keras/standalone-2.2/json/architecture.json")).toString();
  const files = memoryFiles(
    new Map([
      ["weights.h5", fixture("keras/standalone-2.2/json/weights.h5")],
      ["wider.json", Buffer.from(config.replace('"units": 2', '"units": 3'))],
      ["renamed.json", Buffer.from(config.replaceAll('"head"', '"top"'))],
    ]),
  );
  expect((await inspect(files, "weights.h5")).keras.className).toBeNull();
});

test("bfloat16 and assets are read, and written again", async () => {
  const file = await openKerasFile(diskFiles, at("3.15/lookup.keras"));
  const [path] = file.assets.keys();
  const assets = new Map([[path, await file.readAsset(path)]]);
  expect(Buffer.from(assets.get(path)).toString()).toContain("low\nhigh");
  const contents = contentsOf(file);
  const copy = await collect(
    encodeKerasFile({ ...contents, model: { ...contents.model, assets } }),
  );
  for (const bytes of [fixture("keras/3.15/lookup.keras"), copy]) {
    const tensor = await (await openCheckpoint(holding(bytes), "file")).read("half/embeddings");
    expect([tensor.dtype, ...tensor.data]).toEqual(["bfloat16", 0, 1, 2, 3, 4, 5]);
    expect((await openKerasFile(holding(bytes), "file")).assets).toEqual(file.assets);
  }
});

test("a list of layers above 64 KiB is split and joined", async () => {
  const layers = Array.from({ length: 700 }, (_, n) => ({
    name: `${"x".repeat(99)}${n}`,
    weights: [],
  }));
  const contents = { by: "position", writtenBy: "2.4.0", backend: "tensorflow", layers };
  const bytes = await collect(encodeKerasFile(contents));
  expect(Buffer.from(bytes).includes("layer_names1")).toBe(true);
  expect((await openKerasFile(holding(bytes), "file")).weights.layers).toEqual(layers);
  const twice = { ...contents, layers: [layers[0], layers[0]] };
  expect(() => encodeKerasFile(twice)).toThrow("cannot hold two layers named");
});

test("each layer's structures lie just before its numbers, since Keras 2 cannot step back cheaply", async () => {
  const objects = ["z", "a", "m"].map((name) => {
    const pieces = () => [Buffer.from(`numbers of ${name}`)];
    const variables = new Map([[`key of ${name}`, { dtype: "uint8", shape: [12], pieces }]]);
    return { path: `layers/${name}`, variables };
  });
  const bytes = Buffer.from(await collect(encodeKerasFile({ by: "path", objects })));
  expect(bytes.toString("latin1").match(/(key|numbers) of ./g)).toEqual(
    ["z", "a", "m"].flatMap((name) => [`key of ${name}`, `numbers of ${name}`]),
  );
});

describe("damage", () => {
  test.each(["2.15/model.h5", "3.15/model.keras"])("%s, cut short, is a finding", async (path) => {
    const files = holding(fixture(`keras/${path}`).slice(0, 9000));
    for (const job of [inspect, check])
      expect(codesOf(await job(files, "file"))).toEqual(["data-truncated"]);
  });

  test("an absent shard is a finding", async () => {
    const names = ["model.weights.json", "model_00000.weights.h5"];
    const files = memoryFiles(
      new Map(names.map((name) => [name, fixture(`keras/3.15/sharded/${name}`)])),
    );
    expect(codesOf(await inspect(files, names[0]))).toEqual(["shard-missing"]);
    await expect(openKerasFile(files, names[0])).rejects.toThrow(
      "model_00001.weights.h5 is not beside",
    );
  });

  test("verifying finds a changed weight in a zip, and says that HDF5 has no checksums", async () => {
    const verify = async (bytes) =>
      verifyValues(await openKerasStore(holding(bytes), "file"), undefined, {});
    const bytes = fixture("keras/3.15/model.keras");
    for (const sound of [bytes, fixture("keras/3.15/deflated.keras")]) {
      expect(await verify(sound)).toMatchObject({ findings: [], notChecked: [] });
    }
    const { tensors } = await openKerasStore(holding(bytes), "file");
    bytes[tensors.get("layers/dense/vars/0").pieces[0].offset] ^= 1;
    expect((await verify(bytes)).findings).toMatchObject([
      {
        code: "data-corrupt",
        severity: "error",
        evidence: [expect.stringContaining("model.weights.h5"), expect.anything()],
      },
    ]);
    expect((await verify(fixture("keras/3.15/model.h5"))).notChecked.join()).toContain(
      "no checksums",
    );
  });

  test("a changed config is found with no verifying", async () => {
    const bytes = fixture("keras/3.15/model.keras");
    bytes[Buffer.from(bytes).indexOf("classifier")] ^= 1;
    expect((await inspect(holding(bytes), "file")).findings[0].evidence[0]).toContain(
      "config.json does not match",
    );
  });

  test("another method of packing is refused by name", async () => {
    await expect(inspect(diskFiles, at("3.15/bzip2.keras"))).rejects.toThrow("packed with bzip2");
  });
});

test("a deflated stream is read at any offset, in any order", async () => {
  const plain = Uint8Array.from({ length: 3_000_001 }, (_, n) => Math.imul(n >> 2, n >> 7) >> 9);
  const [packed, inflater] = [await opened(deflateRawSync(plain)), new Inflater(plain.length)];
  for (const offset of [2_990_000, 0, 1_500_000, 262_100, 2_400_000, 700_000, 1_900_000, 5]) {
    const target = new Uint8Array(300_000);
    const length = await inflater.readInto(packed, target, offset);
    expect(digest(target.subarray(0, length))).toBe(
      digest(plain.subarray(offset, offset + 300_000)),
    );
  }
  const beyond = new Inflater(plain.length + 1).readInto(packed, new Uint8Array(1), plain.length);
  await expect(beyond).rejects.toThrow("shorter than the zip says");
});

test("Python's JSON and YAML are read as data, within limits", () => {
  expect(parsePythonJson('[NaN, -Infinity, Infinity, "NaN \\" Infinity"]', "file", "it")).toEqual([
    Number.NaN,
    -Infinity,
    Infinity,
    'NaN " Infinity',
  ]);
  expect(() => parsePythonJson("[".repeat(300), "file", "it")).toThrow("nested too deeply");
  const yaml =
    "a: &x !!python/tuple [!!python/long '3', .inf]\ny: *x\nc: !!python/object/apply:math.sqrt [4]";
  expect(parsePythonYaml(yaml, "file")).toEqual({ a: [3, Infinity], y: [3, Infinity], c: [4] });
  expect(() => parsePythonYaml("a: &x [*x]", "file")).toThrow("nested too deeply");
  const doubling = Array.from({ length: 30 }, (_, n) => `- &a${n + 1} [*a${n}, *a${n}]`);
  expect(() => parsePythonYaml(["- &a0 1", ...doubling].join("\n"), "file")).toThrow(
    "too many values",
  );
});

test("a config that is given as the weights is said to hold none", async () => {
  const { configText } = await openKerasFile(diskFiles, at("3.15/model.keras"));
  const files = memoryFiles(
    new Map([
      ["model.keras", readFileSync(at("3.15/model.keras"))],
      ["config.json", Buffer.from(configText)],
    ]),
  );
  const report = await diff(files, "model.keras", "config.json");
  expect([report.verdict, ...codesOf(report)]).toEqual(["fails", "keras-format-unsupported"]);
});

describe("a config that describes no model", () => {
  const asFile = (config) => memoryFiles(new Map([["file", Buffer.from(JSON.stringify(config))]]));

  test.each([inspect, check])("gets no tick from $name", async (job) => {
    const { config } = await openKerasFile(diskFiles, at("3.15/model.keras"));
    expect((await job(asFile(config), "file")).verdict).toBe("ok");
    const layers = config.config.layers.toSpliced(1, 1);
    const answer = await job(asFile({ ...config, config: { ...config.config, layers } }), "file");
    expect([answer.verdict, ...codesOf(answer)]).toEqual(["fails", "data-corrupt"]);
    expect(answer.findings[0].evidence[0]).toContain("an output of conv that is not there");
  });

  test("is not that of a subclassed model, which only lists no layers", async () => {
    const answer = await inspect(asFile({ class_name: "Net", config: { name: "net" } }), "file");
    expect([answer.verdict, answer.summary]).toEqual(["ok", "A config that lists no layers"]);
  });
});

// Real 2.15 and 3.15 raise a KeyError without the group, and count no saved layers without the list.
describe.each([
  ["2.15", "model_weights", "It has no group model_weights"],
  ["3.15", "model_weights", "It has no group model_weights"],
  ["2.15", "layer_names", "Its group model_weights lists no layers"],
  ["3.15", "layer_names", "Its group model_weights lists no layers"],
])("a whole model of %s without its %s", (keras, name, evidence) => {
  const whole = readFileSync(at(`${keras}/model.h5`));
  const renamed = whole.toString("latin1").replaceAll(name, `${name.slice(0, -1)}z`);
  const files = memoryFiles(
    new Map([
      ["whole.h5", whole],
      ["half.h5", Buffer.from(renamed, "latin1")],
    ]),
  );

  test("loads in no release", async () => {
    const report = await check(files, "half.h5", { keras });
    expect([report.verdict, report.keras.loads]).toEqual(["fails", []]);
    expect(report.findings[0].evidence[0]).toContain(evidence);
    expect(report.findings[0].fixes[0].title).toContain("save the model again");
  });

  test("describes the model, and gives it no weights", async () => {
    expect((await diff(files, "half.h5", "whole.h5")).verdict).toBe("ok");
    expect((await diff(files, "whole.h5", "half.h5")).verdict).toBe("fails");
    expect((await diff(files, "half.h5", "half.h5", { values: true })).verdict).toBe("fails");
  });
});

test("a whole model with a second list of layers at its top gets no answer", async () => {
  const { configText } = await openKerasFile(diskFiles, at("2.15/model.h5"));
  const group = (attributes, children = []) => ({
    attributes: new Map(Object.entries(attributes)),
    children: new Map(children),
  });
  const top = { model_config: configText, layer_names: ["a"] };
  const tree = group(top, [
    ["a", group({})],
    ["model_weights", group({})],
  ]);
  const files = memoryFiles(new Map([["both.h5", await collect(encodeHdf5(tree).pieces())]]));
  await expect(check(files, "both.h5", { keras: "2.15" })).rejects.toThrow("a file with both");
});
