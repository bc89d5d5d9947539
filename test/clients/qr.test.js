import assert from "node:assert/strict";
import { test } from "node:test";
import { Resvg } from "@resvg/resvg-js";
import jsQR from "jsqr";
import { PNG } from "pngjs";
import { createLink, run } from "./server.js";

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
