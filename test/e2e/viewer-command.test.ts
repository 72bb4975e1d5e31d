// `ckptdiff view`: its server, and the page that it serves.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished } from "vitest";
import { drop } from "../support/browser.mjs";
import { ckptdiff, cli, copyOf, root } from "../support/cli.js";
import {
  codesShown,
  describeInBrowser,
  expectSameAsCommand,
  openViewer,
  test,
} from "../support/viewer.js";

const FINE_TUNE = ["examples/fine-tune/graph.meta", "examples/fine-tune/run"];

async function view(...args) {
  const child = spawn(process.execPath, [cli, "view", "--no-open", ...args], { cwd: root });
  onTestFinished(() => child.kill());
  const [printed] = await once(child.stdout, "data");
  return { child, url: String(printed).trim() };
}

/** Unlike `fetch`, this leaves the path and the Host header as they are given. */
async function ask(url, options = {}) {
  const [response] = await once(request(url, options).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

describe("the server of view", () => {
  test("prints a loopback address with a new token each time", async () => {
    const [first, second] = [await view(), await view()];
    expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
    expect(new URL(first.url).pathname).not.toBe(new URL(second.url).pathname);
  });

  test("serves the files by range", async () => {
    const { url } = await view(...FINE_TUNE);
    const { files } = JSON.parse((await ask(`${url}files`)).body);
    const number = files.findIndex(({ path }) => path.endsWith("/checkpoint"));
    const state = readFileSync(join(root, files[number].path), "utf8");
    const range = (bytes) => ask(`${url}files/${number}`, { headers: { Range: `bytes=${bytes}` } });
    expect(await range("6-15")).toMatchObject({ status: 206, body: state.slice(6, 16) });
    expect(await range("70-9999")).toMatchObject({ status: 206, body: state.slice(70) });
    expect((await range("9999-")).status).toBe(416);
  });

  test("refuses a wrong token, another host, a write, and any other file", async () => {
    const { url } = await view(...FINE_TUNE);
    const { origin, pathname } = new URL(url);
    const statusOf = async (...question) => (await ask(...question)).status;
    expect(await statusOf(`${origin}/files/0`)).toBe(403);
    expect(await statusOf(`${origin}/${"0".repeat(32)}/files/0`)).toBe(403);
    expect(await statusOf(url, { headers: { Host: "viewer.example" } })).toBe(403);
    expect(await statusOf(url, { headers: { Host: "localhost:9000" } })).toBe(200);
    expect(await statusOf(`${url}files/0`, { method: "PUT" })).toBe(405);
    for (const rest of [
      "files/99",
      "files/length",
      "../package.json",
      "examples/fine-tune/train.py",
    ]) {
      expect(await statusOf(origin, { path: pathname + rest })).toBe(404);
    }
  });

  test("a wrong path, or a port in use, is one line and status 2", async () => {
    expect(ckptdiff(["view", "no/such/model"])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^ckptdiff: no\/such\/model: no such file.*\n$/),
    });
    const { port } = new URL((await view()).url);
    expect(ckptdiff(["view", "--port", port])).toMatchObject({
      status: 2,
      stderr: `ckptdiff: cannot listen on port ${port}: it is in use\n`,
    });
  });
});

describeInBrowser("the page of view", () => {
  test("opens with the command's report, and verifies through the server", async () => {
    const page = await openViewer({ url: (await view(...FINE_TUNE)).url });
    await expectSameAsCommand(page, ["diff", ...FINE_TUNE]);
    await page.getByLabel("Verify checksums").check();
    await expectSameAsCommand(page, ["diff", ...FINE_TUNE, "--verify"]);
  });

  test("pairs what one folder holds", async () => {
    const page = await openViewer({ url: (await view("examples/fine-tune")).url });
    await expectSameAsCommand(page, ["diff", ...FINE_TUNE]);
  });

  test("takes dropped files beside the served ones", async () => {
    const page = await openViewer({ url: (await view("examples/built-twice/run")).url });
    await expectSameAsCommand(page, ["check", "examples/built-twice/run"]);
    await drop(page, join(root, "examples/built-twice/graph.meta"));
    expect(await codesShown(page)).toEqual(["graph-built-twice"]);
  });

  test("reads a graph again that was exported anew", async () => {
    const cwd = copyOf(join(root, "examples/fine-tune"));
    const paths = [join(cwd, "graph.meta"), join(cwd, "run")];
    const page = await openViewer({ url: (await view(...paths)).url });
    await page.locator(".verdict").waitFor();
    cpSync(join(root, "examples/built-twice/graph.meta"), paths[0]);
    await page.getByLabel("Verify checksums").check();
    await page.locator("#command", { hasText: "--verify" }).waitFor();
    await expectSameAsCommand(page, ["diff", ...paths, "--verify"]);
  });

  test("says so when the command has been stopped", async () => {
    const { url, child } = await view(...FINE_TUNE);
    const page = await openViewer({ url });
    await page.locator(".verdict").waitFor();
    child.kill();
    await once(child, "exit");
    await page.getByLabel("Verify checksums").check();
    expect(await page.getByRole("alert").innerText()).toContain("ckptdiff view no longer answers");
    page.troubles.length = 0;
  });
});
