/** The REST API against its own description, and against a real ResourceManager. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, properties, test } from "../harness/fixtures";
import { outputOf, Program } from "../harness/processes";
import { binary, checkout } from "../harness/settings";
import { checkTool } from "../harness/tools";
import { expectSpacedAclsInForce, OPEN_TO_ALL, SPACED_ACLS } from "./spaced-acls";

const CHECKS = [
  "not_a_server_error",
  "status_code_conformance",
  "content_type_conformance",
  "response_headers_conformance",
  "response_schema_conformance",
];

test("Schemathesis finds no server error, and no reply that the description lacks", async ({ start }) => {
  test.setTimeout(900_000);
  const xml = readFileSync(join(checkout, "server/samples/capacity-scheduler.xml"), "utf8");
  const server = await start({ xml, args: ["--path-prefix", "/q", "--auth", "local", "--rate-limit", "0"] });
  const { dataDir, scratch } = server.cluster;
  const token = await outputOf(binary, ["token", "add", "test", "--role", "admin", "--data-dir", dataDir]);
  const api = `${server.url}/q/api/v1`;
  // Random bytes are never a file, so these give the history and the proposals something to show.
  const headers = { Authorization: `Bearer ${token}`, "If-Match": "*" };
  for (const route of ["apply", "proposals"]) {
    const reply = await fetch(`${api}/${route}?message=first`, {
      method: "POST",
      headers,
      body: `${xml}<!--${route}-->`,
    });
    expect(reply.ok, await reply.text()).toBe(true);
  }

  const flags = [`--checks=${CHECKS.join()}`, "--seed=1", "--max-examples=30", "--no-color"];
  const args = ["run", `${api}/openapi.json`, `--header=Authorization: Bearer ${token}`, ...flags];
  const schemathesis = new Program(await checkTool("schemathesis"), args, {}, scratch);
  expect(await schemathesis.ended, schemathesis.output).toBe(0);
  expect(schemathesis.output).toMatch(/Tested: [1-9]\d/);
  expect(server.log()).not.toContain("panicked");
});

test("a script plans and applies to a real ResourceManager, and the metrics follow", async ({ start }) => {
  const { url, cluster, write } = await start({ xml: OPEN_TO_ALL, rm: true });
  const plan = await fetch(`${url}/api/v1/plan`, { method: "POST", body: SPACED_ACLS });
  const { confirmations } = (await plan.json()) as { confirmations: { id: string }[] };
  const query = new URLSearchParams(confirmations.map(({ id }) => ["confirm", id] as [string, string]));
  const headers = { "If-Match": plan.headers.get("ETag") ?? "" };

  const run = await fetch(`${url}/api/v1/apply?${query.toString()}`, { method: "POST", headers, body: SPACED_ACLS });

  expect([run.status, await run.json()]).toMatchObject([200, { outcome: "applied" }]);
  await expectSpacedAclsInForce(cluster);
  const metrics = async () => (await fetch(`${url}/metrics`)).text();
  expect(await metrics()).toMatch(/^queuewright_drift 0$[^]*^queuewright_last_outcome\{outcome="applied"\} 1$/m);
  write(properties({ "root.queues": "other", "root.other.capacity": 100 }));
  await expect.poll(metrics).toContain("queuewright_drift 1");
});
