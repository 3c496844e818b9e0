/** An HA pair behind the stand-in for Ambari, with no `--mirror`. */
import { Ambari } from "../harness/ambari";
import { applyByCommand } from "../harness/command-line";
import { expect, test } from "../harness/fixtures";
import { Pair } from "../harness/pair";
import { SMALL, withKeys } from "../tests/files";

test("Ambari brings a change to both members of a pair, or to neither", async ({ startCluster }) => {
  test.slow();
  const pair = await Pair.start(startCluster, SMALL);
  const { first, second } = pair;
  const ambari = await new Ambari(first, second).start();
  ambari.save("yarn-site", { "yarn.resourcemanager.webapp.address.rm2": `localhost:${new URL(second.rm.url).port}` });
  const limit = (maximum: number) =>
    applyByCommand(
      { scratch: first.scratch, dataDir: first.dataDir, file: "ambari:prod" },
      withKeys(SMALL, { "root.default.maximum-capacity": maximum }),
      ambari.flags(),
    );

  expect(await limit(50)).toMatchObject({ status: 0, outcome: "applied" });
  await pair.failOverTo(second);
  expect((await second.rm.queues())["root.default"].maximum).toBe(50);
  expect(await limit(60)).toMatchObject({ outcome: "applied", headline: expect.stringContaining("runs the new") });

  const before = [ambari.current(), first.read(), second.read()];
  ambari.hosts[0].isDown = true;
  expect(await limit(70)).toMatchObject({
    outcome: "refused",
    headline: "Ambari could not refresh every ResourceManager. The ResourceManager runs the old queues.",
    detail: expect.stringContaining("On 127.0.0.1, the task ended as TIMEDOUT"),
  });
  expect([ambari.current(), first.read(), second.read()]).toEqual(before);
  expect((await second.rm.queues())["root.default"].maximum).toBe(60);
});
