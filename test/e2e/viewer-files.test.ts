// Getting files into the page, and the report that comes out.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { downloaded, drop, settled } from "../support/browser.mjs";
import { caseNamed } from "../support/cases.js";
import { ckptdiff, fixtures, root, scratchFolder } from "../support/cli.js";
import {
  codesShown,
  describeInBrowser,
  expectSameAsCommand,
  openViewer,
  test,
} from "../support/viewer.js";
import { writeZeroCheckpoint } from "../support/zero-checkpoint.js";

const examples = join(root, "examples");
const looseIn = (folder) => readdirSync(folder).map((name) => join(folder, name));
const choose = (page, label, text) =>
  page.getByLabel(label, { exact: true }).selectOption({ label: text });

/** A static host of our own, which counts what it is asked for. */
async function staticHost() {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.setHeader("Content-Type", "text/html");
    response.end(readFileSync(join(root, "dist/viewer.html")));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { asked, url: `http://127.0.0.1:${server.address().port}/tools/viewer.html` };
}

describeInBrowser("the viewer's files", () => {
  test.each([
    "mixed-fine-tune",
    "objects-net-to-model",
    "forms-graph-pbtxt",
    "forms-v1-sharded",
    "healthy-slim",
    "serving-only-the-pb",
    "serving-numbered-versions",
    "files-data-cut",
    "files-index-bit-flipped",
    "files-lfs-index-and-data",
  ])("dropping %s gives the command's report", async (name) => {
    const { folder, command, paths, findings } = caseNamed(name);
    const page = await openViewer();
    for (const path of paths) await drop(page, join(folder, path.split("/")[0]));
    const report = await expectSameAsCommand(page, [command, ...paths], { cwd: folder });
    expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe(report.summary);
    const codes = await codesShown(page);
    expect(codes).toEqual(report.findings.map(({ code }) => code));
    expect(codes).toEqual(expect.arrayContaining(findings.map((each) => each.split(":")[1])));
  });

  test("loose files come one at a time, and the page says what is missing", async () => {
    const { folder } = caseNamed("names-twice-mlp");
    const page = await openViewer({ offline: true });
    await drop(page, join(folder, "run/model.ckpt.index"));
    await expect.poll(() => page.getByRole("treeitem").count()).toBe(9);
    expect(await page.locator(".gaps").innerText()).toContain("Still missing: model.ckpt.data-*");

    await drop(page, join(folder, "graph.meta"));
    expect(await codesShown(page)).toEqual(["shard-missing", "graph-built-twice"]);
    await drop(page, join(folder, "run/model.ckpt.data-00000-of-00001"));
    expect(await codesShown(page)).toEqual(["graph-built-twice"]);
    expect(await page.locator(".gaps").count()).toBe(0);

    await page.getByRole("button", { name: "Remove graph.meta" }).click();
    await page.locator('[data-verdict="ok"]').waitFor();
  });

  test("the pickers take files and a folder", async () => {
    const cwd = join(examples, "built-twice");
    const page = await openViewer();
    for (const [name, path] of Object.entries({
      "Add a folder": "run",
      "Add files": "graph.meta",
    })) {
      const chooser = page.waitForEvent("filechooser");
      await page.getByRole("button", { name }).click();
      await (await chooser).setFiles(join(cwd, path));
      await page.locator(".item", { hasText: path }).first().waitFor();
    }
    await expectSameAsCommand(page, ["diff", "graph.meta", "run"], { cwd });
  });

  test("an example loads with one click, and gives way to the user's own files", async () => {
    const page = await openViewer();
    await page.getByRole("button", { name: /fine-tune/ }).click();
    const args = ["diff", "fine-tune/graph.meta", "fine-tune/run"];
    const { findings } = await expectSameAsCommand(page, args, { cwd: examples });
    expect(await downloaded(page, "Markdown")).toContain("`scope-changed`");

    await page.locator(".finding").getByRole("button", { name: "Copy" }).first().click();
    await page.getByText("Copied").waitFor();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    expect(copied).toBe(findings[0].fixes.find(({ snippet }) => snippet).snippet);

    await drop(page, join(examples, "no-variables"));
    await expectSameAsCommand(page, ["check", "no-variables"], { cwd: examples });
  });

  test("sides are swapped, a step is picked, and values are compared", async () => {
    const cwd = caseNamed("files-training-folder").folder;
    const [older, newer] = ["run/model.ckpt-900", "run/model.ckpt-1000"];
    const page = await openViewer();
    await drop(page, join(cwd, "run"));
    await choose(page, "Model", older);
    await expectSameAsCommand(page, ["check", older], { cwd });
    await choose(page, "What the program expects", newer);
    await page.getByRole("button", { name: "Swap" }).click();
    await page.getByLabel("Compare values").check();
    await expectSameAsCommand(page, ["diff", older, newer, "--values"], { cwd });
    expect(await page.locator("#command pre").innerText()).toBe(
      `ckptdiff diff ${older} ${newer} --values`,
    );
  });

  test("tags that the model lacks can be asked for", async () => {
    const cwd = caseNamed("serving-tags-other").folder;
    const page = await openViewer();
    await drop(page, join(cwd, "export"));
    await choose(page, "Tags", "serve");
    await expectSameAsCommand(page, ["check", "export", "--tags", "serve"], { cwd });
    expect(await codesShown(page)).toContain("tags-not-found");
  });

  test("verifying finds a flipped bit", async () => {
    const cwd = caseNamed("files-data-bit-flipped").folder;
    const page = await openViewer();
    await drop(page, join(cwd, "run"));
    expect(await codesShown(page)).toEqual([]);
    await page.getByLabel("Verify checksums").check();
    await expectSameAsCommand(page, ["check", "run", "--verify"], { cwd });
    expect(await codesShown(page)).toEqual(["data-corrupt"]);
  });

  test("verifying comes to its end while garbage is collected", async () => {
    const page = await openViewer({ fresh: true });
    const keys = Array.from({ length: 8 }, (_, at) => `layer_${at}/kernel`);
    await drop(page, ...writeZeroCheckpoint(join(scratchFolder(), "model"), keys, [2048, 2048]));
    await page.workers()[0].evaluate(() => setInterval(() => globalThis.gc(), 20));
    await page.getByLabel("Verify checksums").click();
    await page.getByText("Verified: every tensor").waitFor();
  });

  test("verifying shows its progress, leaves the page usable, and can be cancelled", async () => {
    const keys = Array.from({ length: 8192 }, (_, at) => `layer_${at}/kernel`);
    const page = await openViewer();
    await drop(page, ...writeZeroCheckpoint(join(scratchFolder(), "model"), keys, [2048, 2048]));
    await page.getByLabel("Verify checksums").check();
    await page.getByText(/[MG]iB of 128 GiB/).waitFor();
    await page.getByRole("tab", { name: "Keys" }).click();
    await page.getByRole("treeitem").first().waitFor();
    expect(
      await page.getByRole("button", { name: "Download the report as JSON" }).isDisabled(),
    ).toBe(true);
    await page.getByRole("button", { name: "Cancel" }).click();
    await settled(page);
    expect(await page.getByRole("alert").innerText()).toContain("The checksums were not verified");
    expect(await page.locator("main:focus").count()).toBe(1);
    expect(await page.getByLabel("Verify checksums").isChecked()).toBe(false);
    expect(await page.getByRole("heading", { level: 1 }).innerText()).toContain("8,192 tensors");
  });

  test("a log is pasted on the page, typed into the box, or dropped", async () => {
    const cwd = scratchFolder();
    const log = readFileSync(join(fixtures, "logs/1.14/built-twice.log"), "utf8");
    writeFileSync(join(cwd, "pasted.log"), log);
    const page = await openViewer();
    const ways = [
      async () => {
        await page.evaluate((text) => navigator.clipboard.writeText(text), log);
        await page.keyboard.press("ControlOrMeta+v");
      },
      async () => {
        await page.getByRole("button", { name: "Paste a log" }).click();
        await page.getByRole("textbox").fill(log);
        await page.getByRole("button", { name: "Diagnose" }).click();
      },
      () => drop(page, join(cwd, "pasted.log")),
    ];
    for (const handOver of ways) {
      await handOver();
      const { runtime } = await expectSameAsCommand(page, ["explain", "pasted.log"], { cwd });
      expect(runtime.detected).toContain("1.14");
      expect(await codesShown(page)).toContain("graph-built-twice");
      await page.getByRole("button", { name: "Remove all" }).click();
      await page.locator(".welcome").waitFor();
    }
  });

  test("the strip shows the releases that load a model, and one can be chosen", async () => {
    const cwd = caseNamed("serving-keras2-save").folder;
    const page = await openViewer();
    await drop(page, join(cwd, "export"));
    const { runtime } = await expectSameAsCommand(page, ["check", "export"], { cwd });
    const asCpp = JSON.parse(
      ckptdiff(["check", "export", "--loader", "c-api", "--json"], { cwd }).stdout,
    );
    const inBoth = runtime.releases.filter(
      ({ loads }, at) => loads && asCpp.runtime.releases[at].loads,
    );
    await expect
      .poll(() => page.locator(".strip .tone-ok").allInnerTexts(), { timeout: 30_000 })
      .toEqual(inBoth.map(({ release }) => release));
    await page.getByRole("button", { name: "1.12 cannot load it" }).click();
    await expectSameAsCommand(page, ["check", "export", "--runtime", "1.12"], { cwd });
    expect(await codesShown(page)).toContainEqual(expect.stringMatching(/^(op|attr)-too-new$/));
  });

  test("a bad file is named, and what was loaded stays", async () => {
    const cwd = join(examples, "built-twice");
    const login = join(scratchFolder(), "frozen.pb");
    writeFileSync(login, "<!doctype html><title>Sign in</title>");
    const page = await openViewer();
    await drop(page, join(cwd, "graph.meta"), join(cwd, "run"));
    await drop(page, login);
    expect(await page.getByRole("alert").innerText()).toContain("frozen.pb is an HTML page");
    await drop(page, scratchFolder());
    expect(await page.getByRole("alert").innerText()).toContain("Nothing new was added");
    await expectSameAsCommand(page, ["diff", "graph.meta", "run"], { cwd });
  });

  test("names from files stay text", async () => {
    const folder = join(fixtures, "formats/keys-hostile");
    const page = await openViewer();
    await drop(page, ...looseIn(folder));
    await page.keyboard.press("2");
    const tree = page.getByRole("tree");
    await tree.getByText("<img src=x onerror=alert(1)>").click();
    await page.locator('.pane[aria-busy="false"]').waitFor();
    await page.getByLabel("Search the keys").fill("proto|red|right|lines");
    await expect
      .poll(() => tree.locator(".name").allInnerTexts())
      .toEqual(["\\x1b[31mred", "__proto__", "two\\nlines", "\\u202eright-to-left"]);
    await page.keyboard.press("Enter");
    await page.keyboard.press("3");
    await page.locator(".tile").first().waitFor();
    expect(await page.locator("img").count()).toBe(0);
  });

  test("on a static host it works, and its policy stops every request", async () => {
    const { url, asked } = await staticHost();
    const page = await openViewer({ url });
    await drop(page, join(examples, "built-twice"));
    await settled(page);
    expect(await codesShown(page)).toEqual(["graph-built-twice"]);

    const send = (to) =>
      fetch(to, { method: "POST" }).then(
        () => "sent",
        () => "blocked",
      );
    expect(await page.evaluate(send, url)).toBe("blocked");
    expect(await page.workers()[0].evaluate(send, url)).toBe("blocked");
    expect(asked).toEqual(["/tools/viewer.html"]);
    expect(page.troubles.splice(0).join()).toContain("Content Security Policy");
  });

  test("the licences of the bundled code come with it", async () => {
    const page = await openViewer();
    await page.keyboard.press("?");
    const notices = await page.locator("dialog pre").textContent();
    for (const name of ["react-dom", "protobufjs", "d3-hierarchy", "snappyjs"]) {
      expect(notices).toMatch(new RegExp(`^${name} \\d`, "m"));
    }
  });
});
