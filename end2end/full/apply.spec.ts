import { readFileSync } from "node:fs";
import { join } from "node:path";
import { applyThroughServer } from "../harness/api";
import { applyByCommand } from "../harness/command-line";
import { type Cluster, expect, properties, test } from "../harness/fixtures";
import { run } from "../harness/processes";
import { hadoopScript } from "../harness/settings";
import { expectOpenToAll, expectSpacedAclsInForce, OPEN_TO_ALL, SPACED_ACLS } from "./spaced-acls";

async function expectCommandLineToApply(cluster: Cluster, text: string, flags: string[] = []): Promise<void> {
  const applied = await applyByCommand(cluster, text, flags);
  expect(applied, JSON.stringify(applied)).toMatchObject({ status: 0, outcome: "applied" });
}

for (const hadoop of ["3.3.6", "3.5.0"]) {
  test(`ACLs with spaces reach Hadoop ${hadoop}`, async ({ startCluster }) => {
    const cluster = await startCluster({ xml: OPEN_TO_ALL, rm: true, hadoop });
    await expectOpenToAll(cluster);
    await expectCommandLineToApply(cluster, SPACED_ACLS);
    await expectSpacedAclsInForce(cluster);
  });

  test(`a refused change that added a queue is undone on Hadoop ${hadoop}`, async ({ start }) => {
    const xml = properties({ "root.queues": "default", "root.default.capacity": 100 });
    const { url, rm, read, cluster } = await start({ xml, rm: true, hadoop });
    const before = await rm.queues();
    // The ResourceManager reads mappings after it has put the new tree in place.
    const draft = properties({
      "root.queues": "default,added",
      "root.default.capacity": 60,
      "root.added.capacity": 40,
      "queue-mappings": "u:member:missing",
    });

    const { ending } = await applyThroughServer(url, draft, "The ResourceManager is meant to refuse this.");

    expect(ending).toMatchObject({ outcome: "refused" });
    expect(`${ending?.headline} ${ending?.detail}`).toContain("missing");
    expect(read()).toBe(xml);
    expect(await rm.queues()).toEqual(before);
    const nextRefresh = await run(hadoopScript, [hadoop, "rmadmin", cluster.dir, "-refreshQueues"]);
    expect(nextRefresh.status, nextRefresh.output).toBe(0);
  });
}

test("ACLs with spaces are applied through --rmadmin", async ({ startCluster }) => {
  const cluster = await startCluster({ xml: OPEN_TO_ALL, rm: true });
  await expectOpenToAll(cluster);
  const calls = join(cluster.scratch, "calls");
  const recorder = `sh -c 'echo "$*" >>"$0" && exec "$@"' '${calls}'`;

  await expectCommandLineToApply(cluster, SPACED_ACLS, ["--rmadmin", `${recorder} ${cluster.rm.rmadminCommand()}`]);

  await expectSpacedAclsInForce(cluster);
  expect(readFileSync(calls, "utf8").match(/-refresh\w+$/gm)).toEqual(["-refreshQueues"]);
});
