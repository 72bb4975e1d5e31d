import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { ckptdiff, cli, fixtures, scratchFolder } from "../support/cli.js";
import { modelSet } from "../support/keras-sets.js";

function inCopyOf(fixture) {
  const cwd = scratchFolder();
  cpSync(join(fixtures, fixture), cwd, { recursive: true });
  return { cwd, run: (...args) => ckptdiff(args, { cwd }) };
}

test.for([
  ["cases/mixed-scope-and-dtype", ["diff", "graph.meta", "run"]],
  ["cases/objects-net-to-model", ["diff", "untrained/ckpt", "run/ckpt"]],
  ["fix/bert-1.14", ["check", "export", "--runtime", "1.9"]],
])("the command offered for %s repairs it as pasted", ([fixture, question]) => {
  const { run } = inCopyOf(fixture);
  const [, offered] = /^ +ckptdiff (fix .*)$/m.exec(run(...question).stdout);
  const { status, stdout, stderr } = run(...offered.split(" "));
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toMatch(/^✓ Wrote \S+ with \d+ changes\. No error remains\./);
});

test("a dry run shows the plan and what would remain, and writes nothing", () => {
  const { cwd, run } = inCopyOf("cases/names-layer-inserted");
  const { status, stdout } = run("fix", "graph.meta", "run", "-o", "new/ckpt", "--dry-run");
  expect(status).toBe(1);
  expect(stdout).toContain("✗ Would write new/ckpt with 4 changes. 1 error would remain.");
  expect(stdout).toContain("    dense_1/kernel → dense_2/kernel\n");
  expect(stdout).toContain("error[variables-missing]");
  expect(existsSync(join(cwd, "new"))).toBe(false);
});

test("a copy whose verdict is unknown gives status 1, since 2 means that nothing was written", () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "old.keras"), modelSet("tutorials").bytes.get("3.5/sunspots.keras"));
  const command = ["fix", "old.keras", "--keras", "2.15", "-o", "new.h5", "--json"];
  const { status, stdout } = ckptdiff(command, { cwd });
  expect([status, JSON.parse(stdout).verdict]).toEqual([1, "unknown"]);
  expect(existsSync(join(cwd, "new.h5"))).toBe(true);
});

test("--json gives the result, and a refusal is one line and status 2", () => {
  const { run } = inCopyOf("cases/names-scope-added");
  const command = ["fix", "graph.meta", "run", "-o", "new/", "--json"];
  expect(JSON.parse(run(...command).stdout)).toMatchObject({
    schema: 1,
    verdict: "ok",
    output: { kind: "checkpoint", path: "new/model.ckpt" },
    remaining: { schema: 1, findings: [] },
  });
  expect(run(...command)).toEqual({
    status: 2,
    stdout: "",
    stderr:
      "ckptdiff: new/model.ckpt.index: it already exists; --force replaces it. Nothing was written.\n",
  });
  expect(run(...command, "--force").status).toBe(0);
  expect(run("fix", "run").status).toBe(2);
});

test("hostile keys reach the terminal as text", () => {
  const { run } = inCopyOf("formats/keys-hostile");
  const { status, stdout } = run(
    "fix",
    ".",
    "--rename",
    "^=x/",
    "-o",
    join(scratchFolder(), "out"),
    "--all",
  );
  expect(status).toBe(0);
  expect(stdout).toContain("\\x1b");
  expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test.skipIf(process.platform === "win32")(
  "a write that the system cuts short leaves nothing",
  () => {
    const cwd = scratchFolder();
    const command = [
      process.execPath,
      cli,
      "fix",
      join(fixtures, "formats/several-blocks"),
      "-o",
      "a/out",
    ];
    const limited = ["-c", 'trap "" XFSZ; ulimit -f 8; exec "$@"', "sh", ...command];
    const { status, stderr } = spawnSync("sh", limited, { cwd, encoding: "utf8" });
    expect([status, readdirSync(cwd)]).toEqual([2, []]);
    expect(stderr).toMatch(/^ckptdiff: a\/out: it cannot be written: the file is larger/);
  },
);

/** Serves a checkpoint, but never the bytes of its data, so that a copy stays under way. */
async function stallingCheckpoint() {
  const server = createServer(({ url, method, headers }, response) => {
    const path = join(fixtures, "cases/names-scope-added/run", basename(url));
    if (!/model\.ckpt\.(index|data)/.test(url) || !existsSync(path))
      return response.writeHead(404).end();
    const { size } = statSync(path);
    const [, from = "0", to = ""] = /bytes=(\d+)-(\d*)/.exec(headers.range ?? "") ?? [];
    const [start, end] = [Number(from), Math.min(Number(to || size), size - 1)];
    const isValue = url.includes(".data") && method === "GET" && end > 0;
    if (isValue) return undefined;
    const range = {
      "content-range": `bytes ${start}-${end}/${size}`,
      "content-length": end - start + 1,
    };
    return response
      .writeHead(headers.range ? 206 : 200, range)
      .end(readFileSync(path).subarray(start, end + 1));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/model.ckpt`;
}

test.skipIf(process.platform === "win32").for([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGKILL", null],
])("%s in the middle of a copy leaves no checkpoint", async ([signal, status]) => {
  const cwd = scratchFolder();
  const child = spawn(process.execPath, [cli, "fix", await stallingCheckpoint(), "-o", "out"], {
    cwd,
  });
  const ended = once(child, "exit");
  const isCopying = () =>
    readdirSync(cwd, { recursive: true }).some((name) => name.includes(".data"));
  while (child.exitCode === null && !isCopying()) await sleep(20);
  child.kill(signal);
  expect((await ended)[0]).toBe(status);
  // No process can clear up after SIGKILL, so its draft stays, out of TensorFlow's sight.
  expect(readdirSync(cwd)).toEqual(status ? [] : [expect.stringMatching(/^\.ckptdiff-/)]);
});

test.skipIf(process.platform === "win32")(
  "a second process may not write one output, until the first is gone",
  async () => {
    const { cwd, run } = inCopyOf("cases/names-scope-added");
    const first = spawn(process.execPath, [cli, "fix", await stallingCheckpoint(), "-o", "out/"], {
      cwd,
    });
    const ended = once(first, "exit");
    const isCopying = () =>
      readdirSync(cwd, { recursive: true }).some((name) => /^out.*\.data/.test(name));
    while (first.exitCode === null && !isCopying()) await sleep(20);
    const second = () => run("fix", "run", "-o", "out/", "--force");
    expect(second()).toMatchObject({ status: 2, stderr: expect.stringContaining("another call") });
    first.kill("SIGKILL");
    await ended;
    expect(second().status).toBe(0);
  },
);

test.skipIf(process.platform === "win32")(
  "a kill between renames leaves the earlier output in sight",
  () => {
    const { cwd, run } = inCopyOf("fix/bert-1.14");
    run("fix", "export", "-o", "out");
    const dieAfterRename = `import fs from "node:fs"; import { syncBuiltinESMExports } from "node:module";
    const rename = fs.renameSync;
    fs.renameSync = (...paths) => { rename(...paths); process.kill(process.pid, "SIGKILL"); };
    syncBuiltinESMExports();`;
    const preload = `--import=data:text/javascript,${encodeURIComponent(dieAfterRename)}`;
    spawnSync(process.execPath, [preload, cli, "fix", "export", "-o", "out", "--force"], { cwd });
    const earlier = readdirSync(cwd).find((name) => name.startsWith("ckptdiff-earlier-"));
    expect(run("check", `${earlier}/out`).status).toBe(0);
  },
);
