import assert from "node:assert/strict";
import { test } from "node:test";
import { Resvg } from "@resvg/resvg-js";
import jsQR from "jsqr";
import { PNG } from "pngjs";
import { base, createLink, run } from "./server.js";

/** @param {Buffer} png */
function scan(png) {
  const { data, width, height } = PNG.sync.read(png);
  return jsQR(new Uint8ClampedArray(data), width, height)?.data;
}

/** @param {string} address */
async function download(address) {
  const response = await fetch(address);
  assert.equal(response.status, 200);
  return Buffer.from(await response.arrayBuffer());
}

await run(`mutation { addDomain(name: "qr.example") { domain { name } } }`);

for (const options of [{}, { alias: "café-🎉" }, { alias: "poster", domain: "qr.example" }]) {
  test(`both QR codes hold the short URL of ${JSON.stringify(options)}`, async () => {
    const { shortUrl, qrUrl } = await createLink({ url: "https://example.com/poster", ...options });
    assert.equal(scan(await download(qrUrl)), `${shortUrl}?qr`);
    const svg = new Resvg(await download(qrUrl.replace(".png", ".svg")), {
      fitTo: { mode: "width", value: 400 },
      font: { loadSystemFonts: false },
    });
    assert.equal(scan(svg.render().asPng()), `${shortUrl}?qr`);
  });
}

/**
 * Reads a style's PNG as it is, and its SVG as a browser would draw it.
 * @param {{shortUrl: string, qrUrl: string}} link
 * @param {string} style
 */
async function assertScans({ shortUrl, qrUrl }, style) {
  assert.equal(scan(await download(`${qrUrl}?${style}`)), `${shortUrl}?qr`, `PNG with ${style}`);
  const svg = await download(`${qrUrl.replace(/png$/, "svg")}?${style}`);
  const modules = Number(svg.toString().match(/viewBox="0 0 (\d+)/)?.[1]);
  const drawn = new Resvg(svg, { fitTo: { mode: "width", value: modules * 4 }, font: { loadSystemFonts: false } });
  assert.equal(scan(drawn.render().asPng()), `${shortUrl}?qr`, `SVG with ${style}`);
}

/**
 * @param {number} width
 * @param {number} height
 * @param {(x: number, y: number) => number[]} paint gives a pixel's red, green, blue and alpha
 */
async function uploadLogo(width, height, paint) {
  const logo = new PNG({ width, height });
  for (let i = 0; i < width * height; i++) logo.data.set(paint(i % width, Math.floor(i / width)), 4 * i);
  const { setQrLogo } = await run("mutation($image: String!) { setQrLogo(image: $image) { userErrors { message } } }", {
    image: PNG.sync.write(logo).toString("base64"),
  });
  assert.deepEqual(setQrLogo.userErrors, []);
}

const url = "https://example.com/poster";
const short = await createLink({ url, alias: "a" });
const usual = await createLink({ url, alias: "spring-sale-2027" });
const medium = await createLink({ url, alias: "x".repeat(64) });
const longest = await createLink({ url, alias: "🎉".repeat(64) });
const links = [short, usual, medium, longest];

// The last six pairs have the least contrast that is accepted.
const colors = [
  "color=1a2b6d&background=FFF8E7", "color=f00", "color=00f&background=ff0",
  "color=7f7f7f", "background=666", "color=666&background=ccc",
  "color=ff5700", "color=00b200", "background=ff4300",
];

test("every level scans with every margin", async () => {
  for (const level of "LMQH") {
    for (const margin of [0, 1, 2, 4, 20]) await assertScans(usual, `level=${level}&margin=${margin}&size=300`);
    for (const link of links) await assertScans(link, `level=${level}`);
  }
});

test("colours scan up to the edge of what is accepted", async () => {
  for (const pair of colors) await assertScans(usual, `${pair}&size=300`);
});

test("the smallest and the largest sizes scan", async () => {
  await uploadLogo(40, 40, () => [200, 0, 0, 255]);
  for (const logo of [0, 1]) {
    for (const link of links) await assertScans(link, `size=64&logo=${logo}`);
    await assertScans(usual, `size=2048&logo=${logo}`);
  }
});

/** @type {Record<string, Parameters<typeof uploadLogo>>} */
const logos = {
  "a black square": [64, 64, () => [0, 0, 0, 255]],
  "a wide, chequered logo": [600, 150, (x, y) => (((x >> 5) + (y >> 5)) % 2 ? [0, 0, 0, 255] : [255, 255, 255, 255])],
  "a tall logo that fades": [100, 200, (x, y) => [2 * x, 0, 255 - y, y]],
};
for (const [name, logo] of Object.entries(logos)) {
  test(`a code scans with ${name}`, async () => {
    await uploadLogo(...logo);
    for (const link of links) await assertScans(link, "logo=1&size=600");
    for (const level of "LMQH") await assertScans(usual, `logo=1&level=${level}&size=200`);
    for (const margin of [0, 20]) await assertScans(usual, `logo=1&margin=${margin}&size=400`);
    for (const pair of colors) await assertScans(usual, `logo=1&${pair}&size=300`);
  });
}

test("both formats show the logo", async () => {
  await uploadLogo(30, 30, () => [10, 200, 30, 255]);
  const svg = new Resvg(await download(`${base}/-/qr/a.svg?logo`), { font: { loadSystemFonts: false } });
  for (const file of [await download(`${base}/-/qr/a.png?logo`), svg.render().asPng()]) {
    const { data, width } = PNG.sync.read(file);
    const middle = 4 * (width + 1) * (width / 2);
    assert.deepEqual([...data.subarray(middle, middle + 4)], [10, 200, 30, 255]);
  }
});

test("a code of a forwarded path holds that path", async () => {
  await createLink({ url, alias: "wiki", forwardPath: true });
  const path = "wiki/caf%C3%A9/C%2B%2B.html";
  await assertScans({ shortUrl: `${base}/${path}`, qrUrl: `${base}/-/qr/${path}.png` }, "size=300");
});
