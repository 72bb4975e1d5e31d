// One browser for a file of viewer tests, and an empty page for each.

import axe from "axe-core";
import { afterAll, describe, expect, onTestFinished } from "vitest";
import { downloaded, settled, viewerUrl } from "./browser.mjs";
import { chromiumPath, launch, NO_CHROMIUM } from "./chromium.js";
import { ckptdiff } from "./cli.js";

let browser = null;
/** Loading the page and warming its worker is most of a test's time, so a plain one is used again. */
let emptied = null;

/** Under CI these tests always run, so that a missing Chromium fails them. */
export function describeInBrowser(name, tests) {
  const skipped = !chromiumPath && !process.env.CI;
  if (skipped) process.stderr.write(`SKIPPED in a browser: ${name}. ${NO_CHROMIUM}.\n`);
  describe.skipIf(skipped)(name, () => {
    afterAll(async () => {
      await (await browser)?.close();
      browser = null;
      emptied = null;
    });
    tests();
  });
}

async function newPage({ url = viewerUrl, ...options } = {}) {
  browser ??= launch();
  const page = await (await browser).newPage({
    viewport: { width: 1360, height: 860 },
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
 * tampers with the page or its worker must give options, even `{}`, to get a page of its own.
 */
export async function openViewer(options) {
  const page = (!options && emptied) || (await newPage(options));
  if (page === emptied) emptied = null;
  onTestFinished(async ({ task }) => {
    const isReusable =
      !options && !emptied && task.result.state === "pass" && (await isEmptied(page));
    if (isReusable) emptied = page;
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
