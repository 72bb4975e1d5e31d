// Figures and pictures that must not mislead, and the layers of Keras models.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { downloadBy, drop } from "../support/browser.mjs";
import { ckptdiff, fixtures, scratchFolder } from "../support/cli.js";
import { BUTTON } from "../support/repairs.js";
import { describeInBrowser, expectAccessible, openViewer, test } from "../support/viewer.js";

const poll = (read) => expect.poll(read, { timeout: 30_000 });

/** Each tensor is [key, values, shape]. */
function safetensors(name, tensors) {
  let end = 0;
  const entries = tensors.map(([key, { length }, shape = [length]]) => {
    end += 4 * length;
    return [key, { dtype: "F32", shape, data_offsets: [end - 4 * length, end] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const size = BigUint64Array.of(BigInt(header.length));
  const values = tensors.map(([, each]) => Float32Array.from(each));
  const bytesOf = ({ buffer }) => Buffer.from(buffer);
  const path = join(scratchFolder(), `${name}.safetensors`);
  writeFileSync(path, Buffer.concat([bytesOf(size), header, ...values.map(bytesOf)]));
  return path;
}

describeInBrowser("figures", () => {
  test("a search forgives, close values differ, and one NaN in a large tensor shows", async () => {
    const large = new Float32Array(512 * 512).fill(1).fill(Number.NaN, 7, 8);
    const tensors = [
      ["norm/gamma", [0.99996, 1, 1.00003]],
      ["dense/kernel", large, [512, 512]],
    ];
    const page = await openViewer();
    await drop(page, safetensors("model", tensors));
    await page.keyboard.press("2");
    const open = async (typed, name) => {
      await page.getByLabel("Search the keys").fill(typed);
      await poll(() => page.locator(".footer [role=status]").innerText()).toMatch(/^1 of /);
      await page.getByRole("treeitem").filter({ hasText: name }).click();
      await page.locator('.pane[aria-busy="false"]', { hasText: name }).waitFor();
      return page.locator(".pane").innerText();
    };
    expect(await open(" norm/gamma:0 ", "gamma")).toMatch(
      /Minimum\s+0\.99996\s+Maximum\s+1\.00003/,
    );
    const axis = await page.locator(".pane .axis").first().locator("span").allInnerTexts();
    expect(new Set(axis).size).toBe(3);
    expect(await open("kernel", "kernel")).toContain("Magenta holds NaN");
  });

  test("of 2,002 layers, Changes shows the two that changed", async () => {
    const layers = (last) =>
      Array.from({ length: 2002 }, (_, at) => [`layer_${at}/w`, [1, at < 2000 ? 1 : last]]);
    const page = await openViewer();
    await drop(page, safetensors("before", layers(1)));
    await drop(page, safetensors("after", layers(2)));
    await page.getByRole("tab", { name: "Changes" }).click();
    await page.getByRole("button", { name: "Compare the values" }).click();
    await poll(() => page.locator(".changes .link").allInnerTexts()).toEqual([
      "layer_2000",
      "layer_2001",
    ]);
  });
});

describeInBrowser("a Keras model", () => {
  test("gets no tick where only older releases load it, and axe finds nothing on a phone", async () => {
    const page = await openViewer({ viewport: { width: 360, height: 740 }, colorScheme: "dark" });
    await page.getByRole("button", { name: /An old Keras model/ }).click();
    await page.locator(".verdict.tone-warning").waitFor();
    await downloadBy(page, BUTTON);
    await page.locator(".outcome summary").click();
    await expectAccessible(page);
    await page.getByRole("button", { name: "2.15 loads it" }).click();
    await page.locator(".verdict.tone-ok").waitFor();
    await page.getByRole("tab", { name: /Layers/ }).click();
    await page.locator(".graph-node").first().waitFor();
    expect((await page.locator(".layers td").first().boundingBox()).width).toBeGreaterThan(250);
    await expectAccessible(page);
  });

  test("is drawn layer by layer, and a nested model opens", async () => {
    const folder = join(fixtures, "convert/originals/zoo/3.16/nested_as_outputs");
    const model = join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".keras")),
    );
    const { layers } = JSON.parse(ckptdiff(["inspect", model, "--json"]).stdout).keras;
    const outer = layers.filter(({ depth }) => depth === 0);
    const page = await openViewer();
    await drop(page, model);
    await page.getByRole("tab", { name: /Layers/ }).click();
    const drawn = () =>
      page.locator(".graph-node").evaluateAll((all) => all.map(({ title }) => title));
    await poll(drawn).toEqual(outer.map(({ name }) => name));
    expect(await page.locator(".graph-drawing svg > path").count()).toBe(
      outer.flatMap(({ inputs }) => inputs).length,
    );

    await page.locator(".graph-nested").first().click();
    const inner = layers.find(({ depth }) => depth === 1).name;
    expect((await drawn())[0]).toBe(inner);
    expect(await page.locator('tr[aria-current="true"] button').innerText()).toBe(inner);
    await page.getByRole("button", { name: "Back to the model around it" }).click();
    expect(await drawn()).toEqual(outer.map(({ name }) => name));
  });
});
