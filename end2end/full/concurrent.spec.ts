import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Applier, split } from "../harness/applier";
import { expect, open, reload, test } from "../harness/fixtures";
import { applyButton, button, paste, review } from "../tests/editor";

test("of twenty applies from one base exactly one wins, and the others keep their drafts", async ({
  start,
  browser,
}) => {
  test.setTimeout(600_000);
  const { url, cluster } = await start({ xml: split(50), rm: true });
  const [applier, base] = [new Applier(cluster), join(cluster.scratch, "base.xml")];
  writeFileSync(base, split(50));
  const shares = Array.from({ length: 20 }, (_, index) => index + 1);
  const [inBrowsers, throughApi, onCommandLines] = [shares.slice(0, 4), shares.slice(4, 12), shares.slice(12)];
  const tag = (await fetch(`${url}/api/v1/file`)).headers.get("ETag") ?? "";
  const drafters = [];
  for (const share of inBrowsers) {
    const page = await browser.newPage();
    await open(page, url);
    await paste(page, `root.a.capacity=${share}\nroot.b.capacity=${100 - share}`);
    await review(page);
    // A page that has heard of the winner would not let its admin try.
    await page.route("**/fn/status", () => undefined);
    drafters.push({ page, share });
  }

  const answered = drafters.map(({ page }) => page.waitForResponse("**/fn/apply", { timeout: 120_000 }));
  const [commands, calls] = await Promise.all([
    Promise.all(onCommandLines.map((share) => applier.apply(split(share), ["--base", base]))),
    Promise.all(
      throughApi.map((share) =>
        fetch(`${url}/api/v1/apply`, { method: "POST", headers: { "If-Match": tag }, body: split(share) }),
      ),
    ),
    ...drafters.map(({ page }) => applyButton(page).dispatchEvent("click")),
    ...answered,
  ]);
  const outcomes = async () => (await applier.history()).map(({ outcome }) => outcome);
  await expect.poll(outcomes).not.toContain("running");

  expect((await outcomes()).filter((outcome) => outcome !== "conflict")).toEqual(["applied"]);
  const winner = shares.find((share) => split(share) === cluster.read()) ?? NaN;
  await applier.expectEverywhere(split(winner));
  expect(commands.map(({ status }) => status)).toEqual(onCommandLines.map((share) => (share === winner ? 0 : 1)));
  expect(calls.map(({ ok }) => ok)).toEqual(throughApi.map((share) => share === winner));
  for (const { page, share } of drafters) {
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await reload(page);
    if (share === winner) await expect(button(page, "Discard draft")).toBeDisabled();
    else {
      await expect(page.getByRole("main")).toContainText("The file changed since your draft began");
      await expect(page.getByRole("main")).toContainText(`<value>${100 - share}</value>`);
    }
    await page.close();
  }
});
