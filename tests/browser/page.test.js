// The page of `drill --format html`, in Chromium. With SCREENSHOTS set to a folder, it leaves pictures there.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

const binary = join(process.env.CARGO_TARGET_DIR ?? "target", "debug", "ha-transform");
const running = readFileSync("examples/running/cluster.yaml", "utf8");
const folder = mkdtempSync(join(tmpdir(), "page"));
const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Opens the drill of this input from a file. The test fails on any error or request of the page's. */
async function open(t, input, words = ["--as-written"], settings = {}) {
  const drill = spawnSync(binary, ["drill", "--format", "html", ...words], { input, maxBuffer: 1 << 28 });
  assert.ok([0, 1].includes(drill.status), String(drill.error ?? drill.stderr));
  const file = join(folder, "drill.html");
  writeFileSync(file, drill.stdout);

  const page = await browser.newPage({ viewport: { width: 1200, height: 860 }, offline: true, ...settings });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(pathToFileURL(file).href);
  return page;
}

const details = (page) => page.locator("#details").innerText();
const focused = (page) => page.evaluate(() => document.activeElement.innerText.split("\n")[0]);
const card = (page, name) => page.locator(".choice", { has: page.getByText(name, { exact: true }) });
const picture = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });

function deployment(name, replicas, more = {}) {
  const labels = { app: name };
  const containers = [{ name: "app", image: "example/app", resources: { requests: { cpu: "100m", memory: "256Mi" } } }];
  const spec = { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers, ...more } } };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name }, spec };
}

function node(name, zone) {
  const metadata = { name, labels: { "topology.kubernetes.io/zone": zone } };
  return { apiVersion: "v1", kind: "Node", metadata, status: { allocatable: { cpu: "8", memory: "16Gi", pods: "110" } } };
}

const list = (items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });

test("a node shows what blocks and goes down, why, and the fix", async (t) => {
  const page = await open(t, running);
  assert.match(await page.locator("header").innerText(), /The drill failed.*\n+\d of 6 nodes can be drained/);
  assert.match(await card(page, "worker-3").innerText(), /Drain\s+✕ blocked\s+Loss\s+✕ outage\s+CPU\s+\d+%/);

  await card(page, "worker-3").click();
  const [drained, lost] = (await details(page)).split("If it is lost");
  assert.match(drained, /allows no eviction with 1 of 2 Ready\.\s+Deployment shop\/cart\s+Fix: get its other pods Ready first/);
  assert.match(lost, /outage It takes all its Ready pods\.\s+Deployment shop\/cart/);
  await picture(page, "drill");

  await card(page, "Zone east").click();
  assert.match(await details(page), /quorum-lost It takes 2 of its 3 members\.\s+StatefulSet store\/etcd/);

  await page.getByLabel("Show").selectOption("blocked");
  assert.deepEqual(await page.locator(".node > b").allInnerTexts(), ["worker-3"]);
});

test("the keyboard reaches everything", async (t) => {
  const page = await open(t, running);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return focused(page);
  };
  assert.equal(await press("Tab", "Tab", "Tab"), "The whole cluster");
  assert.equal(await press("ArrowDown"), "Zone east");
  assert.equal(await press("ArrowDown", "ArrowRight"), "worker-2");
  assert.equal(await press("End", "ArrowLeft", "ArrowUp", "ArrowUp", "Enter"), "worker-3");
  assert.match(await details(page), /^worker-3/);

  assert.equal(await press("Tab", "Tab"), "Deployment shop/cart");
  await press("Enter");
  assert.deepEqual(await page.locator(".node > b").allInnerTexts(), ["worker-3", "worker-6"]);
  assert.equal(await press("Shift+Tab", "Shift+Tab"), "worker-3");
});

test("it meets the accessibility rules in light and dark, and on a phone", async (t) => {
  const settings = { light: {}, dark: { colorScheme: "dark" }, phone: { viewport: { width: 380, height: 760 } }, contrast: { forcedColors: "active" } };
  for (const [name, own] of Object.entries(settings)) {
    const page = await open(t, running, ["--as-written"], own);
    await card(page, "worker-3").click();
    await picture(page, name);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run());
    assert.deepEqual(violations.map((own) => `${name}: ${own.id} ${own.nodes[0].html}`), []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), name);
  }
});

test("names stay text", async (t) => {
  const name = "</script><img src=x onerror=alert(1)><!--{data}&amp;";
  const page = await open(t, list([deployment(name, 1), node(name, name), node("__proto__", "constructor")]));
  await card(page, name).click();
  assert.ok((await details(page)).includes(`Deployment ${name}`));
  await card(page, `Zone ${name}`).click();
  assert.ok((await details(page)).startsWith(`Zone ${name}`));
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.locator(".node").count(), 2);
});

test("with 100 nodes and 1,000 workloads it shows little at once, and finds any", async (t) => {
  const nodes = Array.from({ length: 100 }, (_, own) => node(`worker-${own}`, `zone-${own % 3}`));
  // One replica fails on every node, which is the largest report that there can be.
  const workloads = Array.from({ length: 1000 }, (_, own) => deployment(`app-${own}`, 1));
  const page = await open(t, list([...nodes, ...workloads]));
  await card(page, "worker-42").click();
  await picture(page, "large");
  assert.equal(await page.locator(".node").count(), 100);
  assert.ok((await page.locator("#details li").count()) < 50);
  assert.ok((await page.locator("*").count()) < 5000);
  await page.getByText("994 more").first().click();
  await page.locator("#details").getByText("Deployment app-999", { exact: true }).first().waitFor();

  await page.getByLabel("Find a node or workload").fill("Deployment app-7");
  assert.equal(await page.locator("#map .found").count(), 1);
  assert.equal(await page.locator("#shown").innerText(), "1 of 100 nodes shown");
});

test("each build of a repository can be chosen", async (t) => {
  const page = await open(t, "", ["--as-written", "examples/kustomize"]);
  const builds = await page.locator("#build option").allInnerTexts();
  assert.ok(builds.length > 1, String(builds));
  await page.getByLabel("Find a node or workload").fill("staging-web");
  assert.equal(await page.locator("#map .found").count(), 0);
  await page.getByLabel("Build").selectOption({ index: 1 });
  assert.ok((await page.locator("#map .found").count()) > 0);
  await page.getByLabel("Find a node or workload").fill("");
  assert.match(await page.locator("#premises").innerText(), /Rehearsing the manifests as written/);
  assert.equal(await page.locator(".node").count(), 3);
});
