/** The four values of AMBARI-4626, in which every space matters. */
import { type Cluster, expect, PREFIX, properties } from "../harness/fixtures";

function file(acls: [string, string, string, string]): string {
  return properties({
    "root.queues": "default",
    "root.acl_submit_applications": acls[0],
    "root.acl_administer_queue": acls[1],
    "root.default.capacity": 100,
    "root.default.acl_administer_queue": acls[2],
    "root.default.acl_submit_applications": acls[3],
    "queue-mappings": "",
  }).replace("<configuration>", "<configuration>\n  <!-- This comment and the empty value must stay. -->");
}

export const OPEN_TO_ALL = file(["*", "*", "*", "*"]);
export const SPACED_ACLS = file([" ", " ", "user group", " group"]);

export async function expectOpenToAll({ rm }: Cluster): Promise<void> {
  expect(await rm.submit("stranger", "default")).toMatchObject({ accepted: true });
}

export async function expectSpacedAclsInForce(cluster: Cluster): Promise<void> {
  expect(cluster.read()).toBe(SPACED_ACLS);
  await expectSpacedAclsToDecide(cluster);
}

export async function expectSpacedAclsInStore(cluster: Cluster): Promise<void> {
  expect(cluster.read()).toBe(OPEN_TO_ALL);
  expect(await cluster.rm.stored()).toMatchObject({
    [`${PREFIX}root.acl_submit_applications`]: " ",
    [`${PREFIX}root.acl_administer_queue`]: " ",
    [`${PREFIX}root.default.acl_administer_queue`]: "user group",
    [`${PREFIX}root.default.acl_submit_applications`]: " group",
  });
  await expectSpacedAclsToDecide(cluster);
}

async function expectSpacedAclsToDecide({ rm }: Cluster): Promise<void> {
  expect(await rm.queues()).toMatchObject({
    root: { submitAcl: " ", administerAcl: " " },
    "root.default": { submitAcl: " group", administerAcl: "user group" },
  });
  expect(await rm.submit("member", "default")).toMatchObject({ accepted: true });
  expect(await rm.submit("stranger", "default")).toHaveProperty(
    "refusal",
    expect.stringContaining("does not have permission"),
  );
}
