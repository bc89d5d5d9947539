// Starts the browser that the Go test names, so that it calls no host of its maker's.
import { chromium, firefox } from "playwright-core";

export const isFirefox = process.env.BROWSER_NAME === "firefox-esr";
const executablePath = process.env.BROWSER_PATH;

/** @param {{ backForwardCache?: boolean, chromiumArgs?: string[] }} [options] */
export function launch({ backForwardCache = false, chromiumArgs = [] } = {}) {
  if (isFirefox) {
    return firefox.launch({
      // This channel drives a stock Firefox through WebDriver BiDi.
      channel: "moz-firefox",
      executablePath,
      firefoxUserPrefs: {
        // No name resolves. The tests go to an IP address.
        "network.dns.disabled": true,
        "network.trr.mode": 5,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": false,
        "dom.push.connection.enabled": false,
        "browser.sessionhistory.max_total_viewers": backForwardCache ? 5 : 0,
        "dom.events.testing.asyncClipboard": true,
        "dom.ipc.processPrelaunch.enabled": false,
      },
    });
  }
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
      "--disable-component-update", "--disable-sync", ...chromiumArgs,
    ],
    ignoreDefaultArgs: backForwardCache ? ["--disable-back-forward-cache"] : [],
  });
}
