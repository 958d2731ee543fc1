// Measures a first visit over a slow link: the bytes, and the time until the game is drawn.
// Arguments name other builds of carom, which take turns with this one.
import { CAROM, PHONE, inGame, launchBrowser, openPage, startProgram } from "./support.js";

const VISITS = Number(process.env.VISITS ?? 3);
const LINKS = [
  { name: "1.6 Mbit/s, 150 ms", bitsPerSecond: 1.6e6, latency: 150 },
  { name: "0.4 Mbit/s, 400 ms", bitsPerSecond: 0.4e6, latency: 400 },
].slice(0, Number(process.env.LINKS ?? 1));
// Chromium asks for brotli only over HTTPS or on loopback. Under a name, as on a LAN, it gets gzip.
const HOSTS = { "as over HTTPS": "127.0.0.1", "as on a LAN": "carom.test" };

async function visit(browser, url, { bitsPerSecond, latency }) {
  const page = await openPage(browser, "", PHONE);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Network.enable");
  await devtools.send("Network.emulateNetworkConditions", {
    offline: false,
    latency,
    downloadThroughput: bitsPerSecond / 8,
    uploadThroughput: bitsPerSecond / 16,
  });
  let bytes = 0;
  devtools.on("Network.loadingFinished", (event) => (bytes += event.encodedDataLength));
  await page.goto(url, { waitUntil: "commit" });
  await inGame(page);
  const untilPlay = { bytes, ms: await page.evaluate(() => performance.now()) };
  await page.waitForLoadState("networkidle");
  await page.context().close();
  if (page.errors.length) throw page.errors[0];
  return { ...untilPlay, allBytes: bytes };
}

const programs = [CAROM, ...process.argv.slice(2)];
const servers = await Promise.all(programs.map((program) => startProgram(program)));
const browser = await launchBrowser(
  "--no-proxy-server",
  "--host-resolver-rules=MAP carom.test 127.0.0.1",
);
let rooms = 0;
for (const link of LINKS) {
  for (const [where, host] of Object.entries(HOSTS)) {
    const visits = programs.map(() => []);
    for (let round = 0; round < VISITS; round++) {
      for (const [index, { port }] of servers.entries()) {
        const url = `http://${host}:${port}/?scene=air-hockey&room=visit-${rooms++}`;
        visits[index].push(await visit(browser, url, link));
      }
    }
    console.log(`${link.name}, ${where}; the median of ${VISITS}`);
    for (const [index, program] of programs.entries()) {
      const { ms, bytes, allBytes } = visits[index].sort((a, b) => a.ms - b.ms)[VISITS >> 1];
      const [kB, allKB] = [bytes, allBytes].map((count) => (count / 1000).toFixed(0).padStart(4));
      console.log(`  ${(ms / 1000).toFixed(2)} s and ${kB} kB to play, ${allKB} kB in all: ${program}`);
    }
  }
}
await Promise.all([browser.close(), ...servers.map((server) => server.stop())]);
