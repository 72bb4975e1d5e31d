// One browser for each worker's viewer tests, and an empty page for each test.

import axe from "axe-core";
import { describe, expect, onTestFinished, test as plainTest } from "vitest";
import { downloaded, settled, viewerUrl } from "./browser.mjs";
import { chromiumPath, launch, NO_CHROMIUM } from "./chromium.js";
import { ckptdiff } from "./cli.js";

const DESKTOP = { width: 1360, height: 860 };

let browser = null;
/** Loading the page and warming its worker is most of a test's time, so one is used again. */
let emptied = null;

/** Tests in a browser must use this one, which closes the browser when their worker ends. */
export const test = plainTest.extend({
  closing: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      await use();
      await (await browser)?.close();
    },
    { scope: "worker", auto: true },
  ],
});

/** Under CI these tests always run, so that a missing Chromium fails them. */
export function describeInBrowser(name, tests) {
  const skipped = !chromiumPath && !process.env.CI;
  if (skipped) process.stderr.write(`SKIPPED in a browser: ${name}. ${NO_CHROMIUM}.\n`);
  describe.skipIf(skipped)(name, tests);
}

async function newPage({ url = viewerUrl, ...options }) {
  browser ??= launch();
  const page = await (await browser).newPage({
    viewport: DESKTOP,
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("dialog", (dialog) => troubles.push(`dialog: ${dialog.message()}`));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("request", (request) => {
    if (![url, "blob:", "data:"].some((start) => request.url().startsWith(start))) {
      troubles.push(`request: ${request.url()}`);
    }
  });
  await page.goto(url);
  await settled(page);
  return Object.assign(page, { troubles, pristine: await page.evaluate(shownNow) });
}

const shownNow = () =>
  JSON.stringify([
    document.documentElement.dataset.theme,
    document.querySelectorAll("dialog[open]").length,
    document.getElementById("root").textContent,
  ]);

/** Presses "Remove all", and tells whether the page then reads just as it did when it had loaded. */
async function isEmptied(page) {
  await page.evaluate(() => {
    [...document.querySelectorAll("button")]
      .find((each) => each.textContent === "Remove all")
      ?.click();
    return new Promise(requestAnimationFrame);
  });
  await settled(page);
  return (await page.evaluate(shownNow)) === page.pristine;
}

/**
 * The test fails on any script error, dialog, broken policy, or request to anywhere else. One that
 * tampers with the page or its worker must ask for a `fresh` one. Other options give one too.
 */
export async function openViewer({
  viewport = DESKTOP,
  colorScheme = "light",
  fresh,
  ...options
} = {}) {
  const isPlain = !fresh && Object.keys(options).length === 0;
  const page = (isPlain && emptied) || (await newPage(options));
  if (page === emptied) emptied = null;
  await page.setViewportSize(viewport);
  await page.emulateMedia({ colorScheme });
  onTestFinished(async ({ task }) => {
    if (isPlain && !emptied && task.result.state === "pass" && (await isEmptied(page)))
      emptied = page;
    else await page.close();
    expect(page.troubles.splice(0)).toEqual([]);
  });
  return page;
}

/** Compares the JSON that the page offers with what the command prints, and returns it. */
export async function expectSameAsCommand(page, args, options) {
  await settled(page);
  const shown = JSON.parse(await downloaded(page, "JSON"));
  expect(shown).toEqual(JSON.parse(ckptdiff([...args, "--json"], options).stdout));
  return shown;
}

export async function expectAccessible(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
}

export function codesShown(page) {
  return page.locator(".finding").evaluateAll((cards) => cards.map((card) => card.dataset.code));
}
