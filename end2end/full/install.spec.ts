import { copyFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { ADMIN, expect, open, test } from "../harness/fixtures";
import { outputOf } from "../harness/processes";
import { binary, checkout } from "../harness/settings";
import { SMALL } from "../tests/files";
import { OPEN_TO_ALL } from "./spaced-acls";

test("the archive of `make dist` needs only glibc 2.17, and applies a change", async ({ startCluster }) => {
  test.skip(!binary.endsWith("/dist/queuewright"), "`make test-full` runs this on the binary of `make dist`");
  const cluster = await startCluster({ xml: SMALL, rm: true });
  const archive = join(cluster.scratch, "unpacked.tar.gz");
  await outputOf(join(checkout, "scripts/package"), [binary, archive]);
  await outputOf("tar", ["-xzf", archive, "-C", cluster.scratch]);
  const unpacked = join(cluster.scratch, "unpacked/queuewright");

  const needs = await outputOf("objdump", ["-T", "-p", unpacked]);
  const minors = [...needs.matchAll(/GLIBC_2\.(\d+)/g)].map(([, minor]) => Number(minor));
  expect(minors).not.toEqual([]);
  expect(Math.max(...minors)).toBeLessThanOrEqual(17);
  expect(needs).not.toMatch(/RPATH|RUNPATH|NEEDED.*(gssapi|krb5)/);

  const draft = join(cluster.scratch, "draft.xml");
  writeFileSync(draft, SMALL.replace(">40<", ">45<").replace(">60<", ">55<"));
  const flags = ["--yes", "--rm-user", ADMIN, "--data-dir", cluster.dataDir];
  await outputOf(unpacked, ["apply", draft, "--to", cluster.file, ...flags]);
  expect((await cluster.rm.queues())["root.default"].capacity).toBeCloseTo(45);
});

test("cargo install --git gives a binary that serves its wasm outside the checkout", async ({ start, page }) => {
  const limitMs = 1_800_000;
  test.setTimeout(limitMs);
  const toolchain = await outputOf(join(checkout, "scripts/toolchain"), [], { limitMs });
  const commit = await outputOf("git", ["-C", checkout, "rev-parse", "HEAD"]);
  const root = test.info().outputPath("installed");
  // Sharing the target directory spares rebuilding every dependency.
  const targetDir = dirname(dirname(binary));
  const source = ["--git", pathToFileURL(checkout).href, "--rev", commit, "--locked", "queuewright"];
  // Cargo builds over the binary of `make build`, and then moves it away.
  const release = join(targetDir, "release/queuewright");
  const kept = test.info().outputPath("kept");
  if (existsSync(release)) copyFileSync(release, kept);
  try {
    await outputOf(join(toolchain, "cargo"), ["install", ...source, "--root", root, "--target-dir", targetDir], {
      env: { PATH: `${toolchain}${delimiter}${process.env.PATH}` },
      limitMs,
    });
  } finally {
    // It may be a hard link to one of cargo's own files.
    rmSync(release, { force: true });
    if (existsSync(kept)) copyFileSync(kept, release);
  }

  const { url } = await start({ xml: OPEN_TO_ALL, binary: join(root, "bin/queuewright") });
  const wasm = page.waitForResponse(/\.wasm\b/);
  await open(page, url);

  expect((await wasm).headers()["content-type"]).toBe("application/wasm");
  await expect(page.getByText("default").first()).toBeVisible();
});
