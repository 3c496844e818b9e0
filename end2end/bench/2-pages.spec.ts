import { expect, open, test } from "../harness/fixtures";
import { SMALL } from "../tests/files";
import { A_LEAF, generated, SIZES } from "./clusters";
import { median, ms, percentile, record, times, whole } from "./figures";
import { type Keystroke, timeFirstEdit, timeNextKey, transferred } from "./in-page";

const FRAME_MS = 1000 / 60;
const KEYS = 60;
const VERDICT_MS: Record<number, number> = { 100: 50, 1000: 50, 10_000: 400 };

for (const queues of SIZES) {
  test(`keystrokes at ${whole(queues)} queues`, { tag: "@keystroke" }, async ({ page, start }) => {
    const server = await start({ xml: generated(queues) });
    await open(page, `${server.url}/?queue=${A_LEAF}`);
    await page.getByRole("textbox", { name: "Capacity", exact: true }).press("End");
    const samples: Keystroke[] = [];
    for (let index = 0; index < KEYS; index++) {
      // 50 unbalances the siblings, and 5 balances them again.
      const [key, verdict] = index % 2 ? ["Backspace", "No problems"] : ["0", "1 error"];
      const stopwatch = await page.evaluateHandle(timeNextKey);
      await page.keyboard.press(key);
      samples.push(await stopwatch.evaluate(({ timing }) => timing));
      await expect(page.locator(".problems summary")).toContainText(verdict);
    }
    const slow = (part: keyof Keystroke) =>
      percentile(
        samples.map((sample) => sample[part]),
        95,
      );
    await record({
      work: `Keystroke at ${whole(queues)} queues, 95th percentile`,
      measured: `the character in ${ms(slow("character"))}, the verdict in ${ms(slow("verdict"))}`,
      target: `one frame (${ms(FRAME_MS)}); ${VERDICT_MS[queues]} ms`,
      holds: slow("character") <= FRAME_MS && slow("verdict") <= VERDICT_MS[queues],
    });
  });
}

test("page load to first edit", { tag: "@load" }, async ({ browser, start }) => {
  const servers = [await start({ xml: generated(100) }), await start({ xml: generated(10_000) })];
  const samples = servers.map((): number[] => []);
  for (let round = 0; round < 5; round++) {
    for (const [index, { url }] of servers.entries()) {
      // Each such page has a cache and a storage of its own.
      const page = await browser.newPage();
      await page.goto(`${url}/?queue=${A_LEAF}`, { waitUntil: "commit" });
      samples[index].push(await page.evaluate(timeFirstEdit));
      await page.close();
    }
  }
  const [small, large] = samples.map(median);
  await record({
    work: "Page load to first edit, 10,000 queues",
    measured: `${ms(large)}, ${times(large / small)} the ${ms(small)} of 100 queues`,
    target: "at most 5 times",
    holds: large <= 5 * small,
  });
});

test("the download", { tag: "@download" }, async ({ context, start }) => {
  const { url } = await start({ xml: SMALL });
  const visit = async () => {
    const page = await context.newPage();
    await open(page, url);
    return page.evaluate(transferred);
  };
  const [first, later] = [await visit(), await visit()];
  await record({
    work: "First visit's download, compressed",
    measured: `${whole(first.all / 1000)} kB; a later visit ${whole(later.all / 1000)} kB, of which assets ${whole(later.assets / 1000)} kB`,
    target: "under 900 kB; then from the cache",
    holds: first.all < 900_000 && later.assets === 0,
  });
});
