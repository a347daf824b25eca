// Usage: node visit.mjs CHROMIUM PAGE. Works each player and button of a report, and prints what it saw as JSON.

import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, file] = process.argv.slice(2);
const address = pathToFileURL(file).href;
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage();

/** @type {string[]} */
const errors = [];
/** @type {string[]} */
const requests = [];
page.on("pageerror", (error) => errors.push(error.message));
page.on("console", (message) => errors.push(message.text()));
await page.route(/^https?:/, (route) => route.abort());
page.on("request", (request) => request.url() === address || requests.push(request.url()));
await page.goto(address);

/**
 * Runs in the page. `nearest` is the name on the map that is closest to the first agent.
 * @param {Element} player
 */
function look(player) {
  const agent = player.querySelector(".agents path")?.getBoundingClientRect() ?? new DOMRect();
  /** @param {Element} name */
  const distance = (name) => {
    const { x, y, width } = name.getBoundingClientRect();
    return Math.hypot(x + width / 2 - agent.x, y - agent.y);
  };
  const [nearest] = [...player.querySelectorAll("svg text")].sort((a, b) => distance(a) - distance(b));
  const [clock, legend, log] = ["output", ".legend", ".log"].map((part) => player.querySelector(part)?.textContent);
  return { nearest: nearest?.textContent, clock, legend, log };
}

const players = [];
for (const player of await page.locator(".player").all()) {
  const [slider, button] = [player.locator("input"), player.locator(".play")];
  const start = await player.evaluate(look);
  await slider.press("End");
  const end = await player.evaluate(look);
  await slider.press("Home");
  const playing = await button.evaluate((/** @type {HTMLElement} */ it) => (it.click(), it.textContent));
  await page.waitForFunction((it) => it instanceof HTMLInputElement && it.value !== "0", await slider.elementHandle());
  // A short film may have ended by itself.
  await button.evaluate((/** @type {HTMLElement} */ it) => it.textContent === "Pause" && it.click());
  players.push({ start, end, buttons: [playing, await button.textContent()] });
}

const saved = [];
for (const button of await page.locator(".save").all()) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  const parse = (/** @type {string} */ text) => {
    const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    return { isSvg: root instanceof SVGSVGElement && !root.querySelector("parsererror"), text: root.textContent };
  };
  saved.push(await page.evaluate(parse, await readFile(await download.path(), "utf8")));
}

const [scripts, images] = await Promise.all(["script", "img"].map((tag) => page.locator(tag).count()));
const text = await page.locator("body").innerText();
console.log(JSON.stringify({ errors, requests, players, saved, scripts, images, text }));
await browser.close();
