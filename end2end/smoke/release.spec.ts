/** What the optimized binary does differently from the one that the other tests use. */
import { expect, open, test } from "../harness/fixtures";
import { field, reviewAndApply, select } from "../tests/editor";
import { SMALL } from "../tests/files";

test("the release build hydrates, applies a change, and serves Brotli", async ({ page, start }) => {
  const server = await start({ xml: SMALL, rm: true });
  const [wasm] = await Promise.all([page.waitForResponse("**/*.wasm"), open(page, server.url)]);
  await select(page, "root.etl");
  await field(page, "Maximum").fill("90");
  await reviewAndApply(page);
  expect((await server.rm.queues())["root.etl"].maximum).toBe(90);
  expect(await wasm.headerValue("content-encoding")).toBe("br");
});
