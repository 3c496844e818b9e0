/** The other tests trust the harness to notice faults, so it is shown some. */
import { expect, expectNoAxeViolations, properties, test } from "../harness/fixtures";

for (const hadoop of ["3.3.6", "3.4.2", "3.5.0"]) {
  test(`the harness reads and drives a ResourceManager of Hadoop ${hadoop}`, async ({ startCluster }) => {
    const xml = properties({
      "root.queues": "etl,closed",
      "root.acl_submit_applications": " ",
      "root.acl_administer_queue": " ",
      "root.etl.capacity": 30,
      "root.etl.queues": "daily",
      "root.etl.daily.capacity": 100,
      "root.etl.daily.acl_submit_applications": " group,analysts",
      "root.closed.capacity": 70,
      "root.closed.state": "STOPPED",
      "root.closed.acl_submit_applications": "*",
    });
    const { rm } = await startCluster({ xml, rm: true, hadoop, groups: { bob: ["analysts"] } });
    expect(await rm.queues()).toMatchObject({
      root: { submitAcl: " ", administerAcl: " " },
      "root.etl": { capacity: 30, state: "RUNNING" },
      "root.etl.daily": { capacity: 100, weight: undefined },
      "root.closed": { capacity: 70, state: "STOPPED", submitAcl: "*" },
    });

    await rm.addNode(102_400, 32);
    await rm.addNode(2048, 2);
    expect(await rm.resources()).toMatchObject({ totalMB: 104_448, totalVirtualCores: 34 });

    expect(await rm.submit("stranger", "daily")).toHaveProperty("refusal", expect.stringContaining("permission"));
    expect(await rm.submit("member", "closed")).toHaveProperty("refusal", expect.stringContaining("STOPPED"));
    const submission = await rm.submit("bob", "daily");
    if (!submission.accepted) throw new Error(submission.refusal);
    const applications = async () => (await rm.queues())["root.etl.daily"].applications;
    await expect.poll(applications).toBe(1);
    await rm.kill(submission.id);
    await expect.poll(applications).toBe(0);

    await rm.stop();
    await expect(rm.queues()).rejects.toThrow();
  });
}

test.fail("a console error fails a test", async ({ page }) => {
  await page.setContent("<script>console.error('logged')</script>");
});

test.fail("an uncaught exception fails a test", async ({ page }) => {
  await page.setContent("<script>throw new Error('thrown')</script>");
});

test("an allowed console error does not", async ({ page, allowConsoleError }) => {
  allowConsoleError(/logged/);
  await page.setContent("<script>console.error('logged')</script>");
  expect((await page.consoleMessages()).map((message) => message.text())).toEqual(["logged"]);
});

test("a button with no name is an accessibility violation", async ({ page }) => {
  await page.setContent("<button></button>");
  await expect(expectNoAxeViolations(page)).rejects.toThrow("button-name");
});
