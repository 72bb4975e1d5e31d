import { sumOf } from "../base/collections.js";
import { CkptdiffError } from "../base/errors.js";
import { counted, formatBytes } from "../base/wording.js";
import { merge } from "../diagnose/diagnosis.js";
import { diagnoseShards } from "../diagnose/files/shards.js";
import type { MetaGraph } from "../graph/reading/meta-graph.js";
import { variablesOf } from "../graph/variables.js";
import type { FileSystem } from "../io/file-system.js";
import { readObjectGraph } from "../model/object-graph.js";
import { labelOf } from "../model/object-keys.js";
import { mapSummaries, type TensorStore } from "../model/store.js";
import { verdictOf } from "../report/build.js";
import type { Inspection, ListedGraph, ListedTensor, NamedTensorType } from "../report/types.js";
import { locate } from "../resolve/locate.js";
import type { Located } from "../resolve/located.js";
import { finalFindings, otherFormat } from "./conclude.js";
import {
  checkpointSource,
  diagnosePath,
  graphDamage,
  graphSource,
  openGraph,
  openStored,
} from "./open-model.js";
import type { InspectOptions } from "./options.js";

export async function listTensors(checkpoint: TensorStore): Promise<ListedTensor[]> {
  // The listing stands without variables' names; `check` reports a damaged object graph.
  const objects = (await readObjectGraph(checkpoint).catch(() => undefined)) ?? [];
  const variables = new Map(
    objects.flatMap((each) => each.attributes).map((a) => [a.key, a.fullName]),
  );
  return mapSummaries(checkpoint, (tensor): ListedTensor => {
    const label = labelOf(tensor.key);
    if (!label) return tensor;
    const variable = variables.get(tensor.key);
    return Object.assign(tensor, { label }, variable && { variable });
  });
}

function listGraph({ graph, tags, tensorflowVersion, signatures }: MetaGraph): ListedGraph {
  const typed = ({ name, dtype, shape }: NamedTensorType) => ({
    name,
    dtype,
    shape,
  });
  return {
    tags,
    nodes: graph.body.size,
    tensorflowVersion,
    signatures: signatures
      .filter(({ name }) => !name.startsWith("__saved_model_"))
      .map((each) => ({
        name: each.name,
        method: each.method,
        inputs: each.inputs.map(typed),
        outputs: each.outputs.map(typed),
      })),
    variables: variablesOf(graph).map(typed),
  };
}

async function listLayers(
  files: FileSystem,
  { savedModelFolder }: Located,
  store: TensorStore | undefined,
) {
  if (store?.keras) return (await import("./inspect-keras.js")).architectureOf(store.keras);
  // Only Keras 2 names objects like this, so no other SavedModel is searched for configs.
  const isKerasKey = (key: string) => key.startsWith("layer_with_weights-");
  if (!savedModelFolder || ![...(store?.tensors.keys() ?? [])].some(isKerasKey)) return undefined;
  return (await import("./inspect-keras.js")).architectureOfSavedModel(files, savedModelFolder);
}

export async function inspect(
  files: FileSystem,
  path: string,
  options: InspectOptions = {},
): Promise<Inspection> {
  options.signal?.throwIfAborted();
  if (options.slice !== undefined && options.key === undefined) {
    throw new CkptdiffError("usage", "a slice needs the key of a tensor");
  }
  if (options.steps) {
    if (options.stats || options.key !== undefined) {
      throw new CkptdiffError("usage", "--steps lists saves, and takes neither a key nor --stats");
    }
    return (await import("./inspect-steps.js")).inspectSteps(files, path, options);
  }
  const located = await locate(files, path);
  const foreign = otherFormat(located);
  const stored = await openStored(files, located.checkpoint);
  const opened = await openGraph(files, located.graph, options);
  if (options.key !== undefined && !located.checkpoint && opened.graphFile) {
    throw new CkptdiffError(
      "not-found",
      `${path}: no checkpoint lies with this graph, so there are no values`,
      { path },
    );
  }
  const tensors = stored.checkpoint ? await listTensors(stored.checkpoint) : [];
  let graphs: ListedGraph[] = [];
  try {
    graphs = opened.graphFile?.metaGraphs.map(listGraph) ?? [];
  } catch (error) {
    opened.diagnosis = graphDamage(error);
  }

  const keras = await listLayers(files, located, stored.checkpoint);
  const config =
    stored.checkpoint?.keras &&
    (await import("./inspect-keras.js")).diagnoseConfig(stored.checkpoint.keras);
  const values =
    stored.checkpoint && (options.stats || options.key !== undefined)
      ? await (await import("./inspect-values.js")).inspectValues(
          stored.checkpoint,
          tensors,
          options,
        )
      : undefined;

  // An index alone lists in full, so damage to the data is worth a warning and no more.
  const shards = stored.checkpoint && (await diagnoseShards(stored.checkpoint, undefined));
  const warnings =
    shards?.findings.map((each) => ({ ...each, severity: "warning" as const })) ?? [];
  const listing = { findings: opened.diagnosis?.findings ?? [] };
  const found = merge(diagnosePath(located), stored.diagnosis, config, listing, values, {
    findings: warnings,
  });
  const findings = foreign ? [] : finalFindings(found.findings);
  const contents = [
    keras?.layers.length
      ? counted(keras.layers.length, "layer")
      : keras?.container === "config" && !config && "A config that lists no layers",
    stored.checkpoint &&
      keras?.container !== "config" &&
      `${counted(tensors.length, "tensor")}, ${formatBytes(sumOf(tensors, (t) => t.bytes))}`,
    opened.graphFile && counted(graphs.length, "graph"),
  ].filter(Boolean);
  return {
    schema: 1,
    kind: "inspection",
    verdict: foreign ? "unknown" : verdictOf(findings),
    summary: foreign ?? (contents.join("; ") || "Nothing could be read."),
    checkpoint: checkpointSource(located),
    graph: graphSource(located),
    findings,
    notes: found.notes,
    graphs,
    ...(keras && { keras }),
    tensors: values?.tensors ?? tensors,
    ...(values?.tensor && { tensor: values.tensor }),
  };
}
