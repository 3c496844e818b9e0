/** A real HA pair, on which each ResourceManager reads its own copy of the file. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyThroughServer } from "../harness/api";
import { Applier, FORCE, REFUSED, split } from "../harness/applier";
import { type Cluster, expect, open, properties, test } from "../harness/fixtures";
import { Pair } from "../harness/pair";
import { freePorts } from "../harness/ports";
import { outputOf } from "../harness/processes";
import { Server } from "../harness/server";
import { binary } from "../harness/settings";
import { Tap } from "../harness/tap";
import { apply, applyButton, paste, review } from "../tests/editor";

test.setTimeout(600_000);

test("a change and then a removal survive a failover, which needs the STOPPED key @ci", async ({ startCluster }) => {
  const old = { "root.queues": "a,b,old", "root.old.capacity": 0, "root.old.queues": "x", "root.old.x.capacity": 0 };
  const keys = { "root.old.state": "STOPPED", "root.old.x.state": "STOPPED" };
  const pair = await Pair.start(startCluster, split(50, 0, old));
  const { first, second } = pair;
  const applier = new Applier(first);
  expect(await applier.apply(split(60, 0, old))).toMatchObject({
    outcome: "unreachable",
    output: expect.stringContaining("a copy of this file that Queuewright cannot see"),
  });
  applier.mirror = second.file;
  const expectApplied = async (text: string, flags?: string[]) => {
    const { outcome, output } = await applier.apply(text, flags);
    expect(outcome, output).toBe("applied");
    expect(second.read()).toBe(text);
  };

  await expectApplied(split(60, 0, old));
  await pair.failOverTo(second);
  expect((await second.rm.queues())["root.a"]).toMatchObject({ capacity: 60 });

  await expectApplied(split(60, 0, { ...old, "root.old.state": "STOPPED" }));
  expect(await applier.apply(split(60))).toMatchObject({
    outcome: "blocked",
    output: expect.stringContaining("root.old and root.old.x as running"),
  });
  await expectApplied(split(60, 0, keys));
  await pair.failOverTo(first);
  expect(Object.keys(await first.rm.queues()).sort()).toEqual(["root", "root.a", "root.b"]);

  await test.step("the keys may go once the standby has been active, and the path can be used again", async () => {
    await expectApplied(
      split(70, 0, { "root.queues": "a,b,old", "root.old.capacity": 0, "root.old.state": "RUNNING" }),
    );
    await pair.failOverTo(second);
    expect((await second.rm.queues())["root.old"]).toMatchObject({ state: "RUNNING" });
  });

  await test.step("without the key, the standby does refuse to take over", async () => {
    await expectApplied(
      split(70, 0, { "root.queues": "a,b,old", "root.old.capacity": 0, "root.old.state": "STOPPED" }),
    );
    await expectApplied(split(70), ["--force", "to see it fail"]);
    await expect(pair.failOverTo(first)).rejects.toThrow("Error on refreshAll");
  });
});

test("an apply follows a failover at any moment", async ({ startCluster }) => {
  const pair = await Pair.start(startCluster, split(50));
  const { first, second } = pair;
  const taps = [await Tap.on(first.rm), await Tap.on(second.rm)] as const;
  const flags = ["--rm-admin", `${taps[0].address},${taps[1].address}`, "--settle-timeout", "120"];
  const applier = new Applier(first);
  applier.mirror = second.file;
  const expectOn = async (active: Cluster, share: number, more: string[] = []) => {
    const { outcome, output } = await applier.apply(split(share), [...flags, ...more]);
    expect(outcome, output).toBe("applied");
    expect(output).toContain("shows every change");
    expect([first.read(), second.read()]).toEqual([split(share), split(share)]);
    expect((await active.rm.queues())["root.a"]).toMatchObject({ capacity: share });
  };
  let takeover = Promise.resolve();
  /** The apply goes on while none is active. */
  const handOver = (from: Cluster, to: Cluster) => async () => {
    await pair.standBy(from);
    takeover = pair.activate(to);
  };

  await test.step("between the write and the refresh", async () => {
    taps[0].atNextRefresh({ before: handOver(first, second) });
    await expectOn(second, 60);
    await takeover;
  });
  await test.step("between the refresh and the read-back", async () => {
    taps[1].atNextRefresh({ after: handOver(second, first) });
    await expectOn(first, 70);
    await takeover;
  });
  /** The other one tries to take over until it can, as automatic failover does. */
  const dies = (active: Cluster, other: Cluster) => async () => {
    await active.rm.stop();
    takeover = expect(() => pair.activate(other)).toPass();
  };
  await test.step("the active one dies with the refresh in its hands", async () => {
    taps[0].atNextRefresh({ before: dies(first, second) });
    await expectOn(second, 80);
    await takeover;
  });
  await test.step("a file that keeps the standby from taking over is taken back", async () => {
    await first.rm.start("STANDBY");
    taps[1].atNextRefresh({ before: dies(second, first) });
    const unbalanced = properties({ "root.queues": "a,b", "root.a.capacity": 1, "root.b.capacity": 1 });
    const { outcome, output } = await applier.apply(unbalanced, [...flags, ...FORCE]);
    expect(outcome, output).toBe("unreachable");
    expect(output).toContain("No ResourceManager became active on the new file");
    await takeover;
    await applier.expectEverywhere(split(80));
  });
});

test("two instances keep a pair's files equal through an apply, a refusal and an outage", async ({
  startCluster,
  page,
}) => {
  const pair = await Pair.start(startCluster, split(50));
  const { first, second } = pair;
  const port = await freePorts(2);
  const beside = async (own: Cluster, ownPort: number, other: Cluster, otherPort: number) => {
    const tokenFile = join(own.scratch, "token");
    const add = ["token", "add", "peer", "--role", "admin", "--mirror", "--data-dir", other.dataDir];
    writeFileSync(tokenFile, `${await outputOf(binary, add)}\n`);
    const args = ["--mirror", `http://127.0.0.1:${otherPort}`, "--mirror-token-file", tokenFile];
    return new Server(own, ownPort, { args });
  };
  const [one, two] = [await beside(first, port, second, port + 1), await beside(second, port + 1, first, port)];
  const expectBoth = (share: number) => expect([first.read(), second.read()]).toEqual([split(share), split(share)]);
  try {
    await one.restart();
    await two.restart();

    expect((await applyThroughServer(one.url, split(60))).ending).toMatchObject({ outcome: "applied" });
    expectBoth(60);
    // From beside the standby, it is the mirror that the active one reads.
    expect((await applyThroughServer(two.url, split(70))).ending).toMatchObject({ outcome: "applied" });
    expectBoth(70);
    for (const { url } of [one, two]) {
      expect((await applyThroughServer(url, split(80, 0, REFUSED), "meant")).ending).toMatchObject({
        outcome: "refused",
      });
      expectBoth(70);
      await new Applier(first).expectEverywhere(split(70));
    }
    expect(await new Applier(second).history()).toContainEqual(
      expect.objectContaining({ author: "mirror:peer", outcome: "written" }),
    );

    await two.stop();
    await open(page, one.url);
    await paste(page, "root.a.capacity=90\nroot.b.capacity=10");
    await review(page);
    await expect(page.getByRole("alert")).toContainText("cannot be reached");
    await expect(applyButton(page)).toBeDisabled();
    await expect(page.locator(".confirmations")).toContainText("This is an emergency");
    await expect(await apply(page)).toContainText("was left out");
    await expect(page.getByRole("alert")).toContainText("has missed an apply");
    expect(second.read()).toBe(split(70));

    await two.restart();
    await expect(page.getByRole("alert")).toHaveCount(0);
    expectBoth(90);
    await page.close();
    await pair.failOverTo(second);
    expect((await second.rm.queues())["root.a"]).toMatchObject({ capacity: 90 });
  } finally {
    await Promise.all([one.stop("SIGKILL"), two.stop("SIGKILL")]);
  }
});
