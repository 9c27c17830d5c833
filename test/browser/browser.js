// Chromium, and what the tests ask of a page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const patienceMs = 90_000;

export const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});

// The test fails if the page throws, breaks its Content-Security-Policy, or calls another host.
export async function open(test, address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  page.setDefaultTimeout(patienceMs);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) =>
      /Content.Security.Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  page.on(
    "request",
    (request) =>
      new URL(request.url()).origin !== new URL(address).origin && faults.push(request.url()),
  );
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

// Waits until the element's text matches. `meanwhile` runs between the tries.
export async function expectText(locator, pattern, meanwhile = () => sleep(50)) {
  const deadline = Date.now() + patienceMs;
  const read = async () => (await locator.allInnerTexts()).join(" ").replace(/\s+/g, " ");
  let text = await read();
  for (; !pattern.test(text) && Date.now() < deadline; text = await read()) await meanwhile();
  assert.match(text, pattern);
}

export const row = (page, key) => page.locator(`a[href="#/${key}"]`);
export const panel = (page, name) => page.getByRole("region", { name, exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });

export async function photograph(page, name) {
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
}
