/** The tests here share a Java process, so the harness must leave nothing of one test to the next. */
import { expect, properties, test } from "../harness/fixtures";

test.describe.configure({ mode: "serial" });

const only = (queue: string, acl: string) =>
  properties({
    "root.queues": queue,
    "root.acl_submit_applications": " ",
    "root.acl_administer_queue": " ",
    [`root.${queue}.capacity`]: 100,
    [`root.${queue}.acl_submit_applications`]: acl,
  });

for (const [turn, queue, admitted, refused] of [
  ["first", "a", "user", "stranger"],
  ["second", "a", "stranger", "user"],
  ["third", "b", "user", "stranger"],
]) {
  test(`the ${turn} test's ResourceManager has only its own queues, nodes and applications`, async ({
    startCluster,
  }) => {
    const { rm } = await startCluster({ xml: only(queue, admitted), rm: true });
    expect(Object.keys(await rm.queues())).toEqual(["root", `root.${queue}`]);
    expect(await rm.resources()).toMatchObject({ totalNodes: 0, totalMB: 0, appsSubmitted: 0, appsFailed: 0 });
    await rm.addNode(2048, 2);
    expect(await rm.submit(admitted, queue)).toMatchObject({ id: expect.stringMatching(/_0001$/) });
    expect(await rm.submit(refused, queue)).toMatchObject({ accepted: false });
    rm.pause();
  });
}
