"""Writes models that older releases cannot load, each with what this release computes from it.

A folder holds the model, `values.npz` with the feeds and fetches by tensor name, and `case.json`.
make-fixtures.mjs keeps the same models for the tests that need no Python.
"""

import itertools
import json

import numpy as np
from harness import RELEASE, in_own_folder, tf, v1, write_results

random = np.random.RandomState(0)
SPECIAL = [0.0, -0.0, 1.0, -3.0, 0.1, np.nan, np.inf, -np.inf]
MODELS = []
raw = tf.raw_ops


def model(release, runtimes=("1.9",), **case):
    """`refused` is the node that `fix` must name, and `close` allows for another order of sums."""

    def register(build):
        if release in (RELEASE, None):
            MODELS.append((build, dict(case, runtimes=runtimes)))
            # As Estimators export. TensorFlow 2 strips the defaults from every module anyway.
            if case.get("form") != "module" and "refused" not in case:
                MODELS.append((build, dict(case, runtimes=runtimes, stripped=True)))

    return register


def floats(*shape):
    return random.randn(*shape).astype(np.float32)


def fed(value, shape=None):
    """A placeholder, by default of unknown rank, that is fed this value."""
    tensor = v1.placeholder(tf.as_dtype(value.dtype), shape)
    v1.add_to_collection("feeds", (tensor, value))
    return tensor


def pairs(dtype):
    x, y = np.array(list(itertools.product(SPECIAL, SPECIAL)), dtype).T
    return fed(x), fed(y)


def weight(name, *shape):
    return v1.get_variable(name, initializer=floats(*shape), use_resource=False)


def record(feeds, fetches):
    arrays = {"feed " + name: value for name, value in feeds.items()}
    arrays.update(("fetch " + name, value) for name, value in fetches.items())
    np.savez_compressed("values.npz", **arrays)


def export_graph(build, form="saved-model", stripped=False, **_):
    with tf.Graph().as_default() as graph:
        outputs = build()
        feeds = dict(graph.get_collection("feeds"))
        graph.clear_collection("feeds")
        with v1.Session(config=v1.ConfigProto(allow_soft_placement=True)) as session:
            session.run([v1.global_variables_initializer(), v1.tables_initializer()])
            fetched = session.run({each.name: each for each in outputs}, feeds)
            record({each.name: value for each, value in feeds.items()}, fetched)
            if form.startswith("graph."):
                meta_graph = v1.train.export_meta_graph(strip_default_attrs=stripped)
                written = meta_graph.graph_def if stripped else graph.as_graph_def()
                for node in written.node:
                    node.attr.pop("_output_shapes", None)
                v1.train.write_graph(written, ".", form, form.endswith("txt"))
                return form
            inputs, outputs = [{t.op.name: t for t in each} for each in (feeds, outputs)]
            builder = v1.saved_model.builder.SavedModelBuilder("export")
            builder.add_meta_graph_and_variables(
                session,
                ["serve"],
                {"serving_default": v1.saved_model.predict_signature_def(inputs, outputs)},
                graph.get_collection(v1.GraphKeys.ASSET_FILEPATHS),
                main_op=v1.tables_initializer(),
                strip_default_attrs=stripped,
            )
            builder.save(as_text=form == "text")
            return "export"


def export_module(build, **_):
    module, value = build()
    serve = module.serve.get_concrete_function(tf.TensorSpec([None] + list(value.shape[1:])))
    tf.saved_model.save(module, "export", serve)
    with tf.Graph().as_default(), v1.Session() as session:
        signature = v1.saved_model.load(session, ["serve"], "export").signature_def
        (feed,) = signature["serving_default"].inputs.values()
        fetches = {each.name: each.name for each in signature["serving_default"].outputs.values()}
        record({feed.name: value}, session.run(fetches, {feed.name: value}))
    return "export"


@model(None)
def elementwise():
    outputs = []
    for dtype in ("float32", "float64", "float16") if RELEASE == "2.19" else ("float32",):
        x, y = pairs(dtype)
        outputs += [raw.DivNoNan(x=x, y=y), raw.MulNoNan(x=x, y=y)]
        outputs += [raw.DivNoNan(x=x[:, None], y=y[:8]), raw.DivNoNan(x=x, y=y[0])]
        outputs += [raw.DivNoNan(x=x, y=tf.zeros([64], dtype)), raw.DivNoNan(x=x[0], y=y)]
        alphas = (0.2, 1.0, 3.0, -0.5) if RELEASE == "2.19" else (0.2, 3.0)
        outputs += [raw.LeakyRelu(features=y, alpha=alpha) for alpha in alphas]
    return outputs


@model("1.14", target="1.5")
def leaky_network():
    """The product of eighths is exact. Others, releases round differently on some processors."""
    x, kernel = (np.round(floats(*shape) * 8) / 8 for shape in ((2, 3), (3, 2)))
    kernel = v1.get_variable("kernel", initializer=kernel, use_resource=False)
    return [tf.nn.leaky_relu(tf.matmul(fed(x, [None, 3]), kernel))]


@model("1.14", target="1.3")
def sums():
    """1.9 has AddV2 already, so this is rewritten for an older release and then run in 1.9."""
    x, y = pairs("float32")
    return [raw.AddV2(x=x, y=y), raw.DivNoNan(x=raw.AddV2(x=x[:, None], y=y), y=y)]


@model(None)
def selects():
    def select(condition, x, y, known=False):
        values = [random.rand(*condition) > 0.5] + [random.choice(SPECIAL, s) for s in (x, y)]
        values = [np.asarray(each) for each in values]
        return tf.compat.v2.where(*[fed(each, each.shape if known else None) for each in values])

    same, columns = ([3, 3], [3, 3], [3, 3]), ([3], [3, 3], [3, 3])
    others = [([2, 1, 3], [], [4, 1]), ([], [2], [3, 1]), ([0, 1], [1, 3], []), ([], [], [])]
    return [select(*same, True), select(*columns, True)] + [select(*s) for s in [columns] + others]


@model("1.14", form="graph.pb")
def loop_and_branch():
    x = fed(np.float32(SPECIAL))

    def step(value):
        return tf.compat.v2.where(value > 0, 2.0, raw.LeakyRelu(features=value, alpha=0.5))

    looped = tf.while_loop(lambda i, _: i < 3, lambda i, value: (i + 1, step(value)), (0, x))[1]
    branches = [tf.cond(fed(np.array(b)), lambda: step(x), lambda: x) for b in (True, False)]
    return [looped] + branches


def attention(weight=weight, special=False):
    value = floats(2, 5, 8)
    if special:
        value[1, 0, :3] = [0.0, np.inf, np.nan]
    x = fed(value, [None, 5, 8])

    def heads(name):
        projected = tf.matmul(tf.reshape(x, [-1, 8]), weight(name, 8, 8))
        return tf.transpose(tf.reshape(projected, [tf.shape(x)[0], 5, 2, 4]), [0, 2, 1, 3])

    scores = raw.BatchMatMulV2(x=heads("query"), y=heads("key"), adj_y=True)
    return [raw.BatchMatMulV2(x=tf.nn.softmax(scores), y=heads("value"))]


@model("1.14", close=True, warns="batch sizes are known only at run time")
def bert():
    return attention(special=True)


@model("1.14", close=True, form="graph.pb", warns="batch sizes are known only at run time")
def bert_frozen():
    return attention(lambda _, *shape: tf.constant(floats(*shape)))


@model("1.14", close=True, form="text")
def bert_as_text():
    return attention() + [raw.DivNoNan(x=fed(floats(2)), y=fed(np.float32([0, 2])))]


@model("1.14", close=True, form="graph.pbtxt")
def products_of_unstated_shapes():
    shapes = [([2, 3, 4], [2, 4, 5]), ([2, 1, 3, 4], [6, 4, 5]), ([3, 4], [2, 4, 5])]
    return [raw.BatchMatMulV2(x=fed(floats(*a)), y=fed(floats(*b))) for a, b in shapes]


def broadcast_product():
    x = fed(floats(2, 3, 4), [None, 3, 4])
    return [raw.BatchMatMulV2(x=x, y=weight("w", 4, 5), name="product")]


@model("1.14", refused="product")
def product_that_broadcasts():
    return broadcast_product()


@model("1.14", close=True, flags=["--tile"])
def product_tiled():
    return broadcast_product()


def batch_norm(training):
    scale, offset, mean = [weight(n + str(training), 3) for n in ("scale", "offset", "mean")]
    moments = dict(mean=[], variance=[]) if training else dict(mean=mean, variance=scale * scale)
    value = floats(2, 4, 4, 3)
    value[0, 0, 0] = [0.0, 0.0, 0.0] if training else [0.0, np.inf, np.nan]
    x = fed(value, [None, 4, 4, 3])
    return raw.FusedBatchNormV3(
        x=x, scale=scale, offset=offset, is_training=training, name="norm", **moments
    )


@model("2.19", close=True)
def batch_norms():
    inference, training = batch_norm(False), batch_norm(True)
    v1.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_sum(training[0] ** 2))
    return [inference[0]] + list(training[:3])


@model("2.19", ("1.9", "1.14"), close=True)
def what_old_kernels_do_otherwise():
    """1.14 has both ops, but no CPU kernel for this format, and another meaning for this alpha."""
    scale = v1.get_variable("scale", initializer=floats(3))
    x = fed(floats(2, 3, 4, 5), [None, 3, 4, 5])
    norms = [
        v1.nn.fused_batch_norm(x, scale, -scale, *moments, 0.1, "NCHW", moments[0] is None)[0]
        for moments in [(None, None), (scale, scale * scale)]
    ]
    return norms + [raw.LeakyRelu(features=x, alpha=3.0)]


@model("2.19", ("1.9", "1.14"), close=True, form="graph.pb")
def batch_norm_that_trains_with_moments():
    """As Keras writes it from 2.2. Older kernels want the moving statistics empty."""
    scale, x = tf.constant(floats(3)), fed(floats(2, 4, 4, 3), [None, 4, 4, 3])
    inputs = dict(x=x, scale=scale, offset=-scale, mean=scale, variance=scale * scale)
    norms = [raw.FusedBatchNormV3(exponential_avg_factor=each, **inputs) for each in (1.0, 0.1)]
    return [norm[0] for norm in norms] + [norms[0][1], raw.FusedBatchNorm(**inputs)[0]]


@model("2.19", refused="norm")
def batch_norm_reserve_fetched():
    return [batch_norm(True)[3]]


@model("1.14", refused="flat")
def leaky_relu_of_no_slope():
    return [raw.LeakyRelu(features=fed(np.float32(SPECIAL)), alpha=0.0, name="flat")]


@model("1.14", refused="rounded")
def attribute_with_a_value_of_its_own():
    return [raw.Cast(x=fed(floats(3)), DstT=tf.float16, Truncate=True, name="rounded")]


@model("1.14", refused="search")
def op_with_no_older_equal():
    return [raw.UpperBound(sorted_inputs=[[1.0, 2.0]], values=fed(floats(1, 3)), name="search")]


@model("1.14")
def pins_assets_and_unused_nodes():
    with open("words.txt", "w") as file:
        file.write("zero\none\ntwo\n")
    words = tf.lookup.TextFileInitializer("words.txt", tf.string, -2, tf.int64, -1)
    table = tf.lookup.StaticHashTable(words, -1)
    with tf.device("/device:GPU:0"):
        x = tf.cast(fed(np.int32([1, 2]), [2]), tf.float32) * weight("scale", 2)
    start = raw.Xlogy(x=[1.0, 2.0], y=[2.0, 3.0])
    shift = v1.Variable(start, name="shift", use_resource=False)
    unused = raw.UpperBound(sorted_inputs=[[1.0]], values=[x])
    with tf.colocate_with(unused):
        y = x + shift
    v1.summary.histogram("unused", tf.cond(x[0] > 0, lambda: unused + 1, lambda: unused))
    v1.summary.histogram("used", y)
    return [y, table.lookup(tf.constant(["two", "three"]))]


@model("2.19", ("1.9", "1.14"), close=True)
def graph_mode_with_resources():
    kernel = v1.get_variable("kernel", initializer=tf.random.stateless_normal([4, 3], [1, 2]))
    x = tf.matmul(fed(floats(2, 4), [None, 4]), kernel) + 1
    return [tf.where(x > 1, tf.nn.leaky_relu(x), 0.0)]


class Network(tf.Module):
    def __init__(self):
        self.kernel, self.scale = tf.Variable(floats(1, 1, 3, 3)), tf.Variable(floats(3))

    @tf.function
    def block(self, x):
        raw.UpperBound(sorted_inputs=[[1.0]], values=[self.scale], name="unused") * 2
        x = tf.nn.conv2d(x, self.kernel, 1, "SAME")
        moments = dict(mean=self.scale, variance=self.scale**2, is_training=False)
        x = v1.nn.fused_batch_norm(x, self.scale, self.scale, **moments)[0]
        return tf.nn.leaky_relu(tf.nn.leaky_relu(x)), tf.math.divide_no_nan(x, tf.floor(x))

    @tf.function
    def serve(self, x):
        a, b = self.block(x)
        return dict(
            sum=tf.nn.softmax(a) + tf.nn.log_softmax(b),
            chosen=tf.where(a > 0, b, -1.0),
            product=tf.matmul(a, b, False, True),
        )


@model("2.19", ("1.9", "1.14"), close=True, form="module")
def nested_functions():
    return Network(), floats(2, 4, 4, 3)


class Recurrence(tf.Module):
    def __init__(self):
        self.scale = tf.Variable(floats(2))

    @tf.function
    def serve(self, x):
        rows = tf.scan(lambda total, row: total * 0.5 + row, x * self.scale)
        return tf.cond(x[0, 0] > 0, lambda: rows, lambda: -rows)


@model("2.19", ("1.14",), close=True, form="module")
def stateless_loop():
    return Recurrence(), floats(3, 2)


def write(build, case):
    export = export_module if case.get("form") == "module" else export_graph
    case["path"] = export(build, **case)
    with open("case.json", "w") as file:
        json.dump(case, file, sort_keys=True)


names = [
    "%s%s-%s" % ("stripped-" * ("stripped" in case), build.__name__.replace("_", "-"), RELEASE)
    for build, case in MODELS
]
for name, (build, case) in zip(names, MODELS):
    in_own_folder(name, write, build, case)
write_results(names)
