import { copyFileSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, open, test } from "../harness/fixtures";
import { outputOf } from "../harness/processes";
import { binary, checkout } from "../harness/settings";
import { OPEN_TO_ALL } from "./spaced-acls";

test("cargo install --git gives a binary that serves its wasm outside the checkout", async ({ start, page }) => {
  const limitMs = 1_800_000;
  test.setTimeout(limitMs);
  const toolchain = await outputOf(join(checkout, "scripts/toolchain"), [], { limitMs });
  const commit = await outputOf("git", ["-C", checkout, "rev-parse", "HEAD"]);
  const root = test.info().outputPath("installed");
  // Sharing the target directory spares rebuilding every dependency.
  const targetDir = dirname(dirname(binary));
  const source = ["--git", pathToFileURL(checkout).href, "--rev", commit, "--locked", "queuewright"];
  // Cargo builds over the binary that the later tests run, and then moves it away.
  const kept = test.info().outputPath("kept");
  copyFileSync(binary, kept);
  try {
    await outputOf(join(toolchain, "cargo"), ["install", ...source, "--root", root, "--target-dir", targetDir], {
      env: { PATH: `${toolchain}${delimiter}${process.env.PATH}` },
      limitMs,
    });
  } finally {
    // It may be a hard link to one of cargo's own files.
    rmSync(binary, { force: true });
    copyFileSync(kept, binary);
  }

  const { url } = await start({ xml: OPEN_TO_ALL, binary: join(root, "bin/queuewright") });
  const wasm = page.waitForResponse(/\.wasm\b/);
  await open(page, url);

  expect((await wasm).headers()["content-type"]).toBe("application/wasm");
  await expect(page.getByText("default").first()).toBeVisible();
});
