/** `apply --drain` on a real ResourceManager. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyByCommand } from "../harness/command-line";
import { ADMIN, expect, test } from "../harness/fixtures";
import { Program } from "../harness/processes";
import { binary } from "../harness/settings";
import { compact, SMALL } from "./files";

const WITHOUT_ETL = compact({ "root.queues": "default", "root.default.capacity": 100 });

test("apply --drain waits for applications, cancels on a signal, and goes on after a kill", async ({
  startCluster,
}) => {
  const cluster = await startCluster({ xml: SMALL, rm: true });
  const { rm } = cluster;
  const application = await rm.submit("user", "root.etl.batch");
  if (!application.accepted) throw new Error(application.refusal);
  const state = async () => (await rm.queues())["root.etl.batch"]?.state;
  const goal = join(cluster.scratch, "goal.xml");
  writeFileSync(goal, WITHOUT_ETL);
  const programs: Program[] = [];
  const waiting = async () => {
    const flags = ["--drain", "--yes", "--format", "json", "--data-dir", cluster.dataDir, "--rm-user", ADMIN];
    const program = new Program(binary, ["apply", goal, "--to", cluster.file, ...flags]);
    programs.push(program);
    await expect.poll(() => program.output, { timeout: 60_000 }).toContain("waiting for 1 application");
    return program;
  };

  try {
    expect(await applyByCommand(cluster, WITHOUT_ETL)).toMatchObject({ status: 1, outcome: "blocked" });
    const faulty = WITHOUT_ETL.replace(">100<", ">90<");
    expect(await applyByCommand(cluster, faulty, ["--drain"])).toMatchObject({ status: 1, outcome: "blocked" });
    expect([await state(), cluster.read()]).toEqual(["RUNNING", SMALL]);

    const cancelled = await waiting();
    expect(await state()).not.toBe("RUNNING");
    cancelled.signal("SIGINT");
    expect(await cancelled.ended, cancelled.output).toBe(1);
    expect([await state(), cluster.read()]).toEqual(["RUNNING", SMALL]);

    await (await waiting()).stop("SIGKILL");
    await expect(applyByCommand(cluster, faulty, ["--drain"])).rejects.toThrow("That is another change");
    const resumed = await waiting();
    await rm.kill(application.id);
    expect(await resumed.ended, resumed.output).toBe(0);
    expect(JSON.parse(resumed.stdout)).toMatchObject({ outcome: "applied" });
    expect([await state(), cluster.read()]).toEqual([undefined, WITHOUT_ETL]);
    expect(await applyByCommand(cluster, WITHOUT_ETL, ["--drain"])).toMatchObject({ status: 0, outcome: "unchanged" });
  } finally {
    for (const program of programs) await program.stop("SIGKILL");
  }
});
