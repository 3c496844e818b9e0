/** Each file in deploy/, and the release workflow, put to its own tool. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../harness/fixtures";
import { Kubernetes } from "../harness/kubernetes";
import { freePorts } from "../harness/ports";
import { outputOf, run } from "../harness/processes";
import { binary, checkout } from "../harness/settings";
import { checkTool } from "../harness/tools";
import { OPEN_TO_ALL } from "./spaced-acls";

const deployed = (name: string): string => join(checkout, "deploy", name);

test("Compose reads its file, which asks for a sign-in and publishes on loopback", async () => {
  const args = ["--file", deployed("compose.yaml"), "config", "--format", "json"];
  const read = await outputOf(await checkTool("docker-compose"), args, { env: { CONF_GID: "1000" } });
  expect(JSON.parse(read)).toMatchObject({
    services: {
      queuewright: { environment: { QUEUEWRIGHT_AUTH: "local" }, ports: [{ host_ip: "127.0.0.1" }], read_only: true },
    },
  });
});

test("systemd has no remark on the unit, and rates its exposure under 2 of 10", async () => {
  const unit = test.info().outputPath("queuewright.service");
  const text = readFileSync(deployed("systemd/queuewright.service"), "utf8");
  writeFileSync(unit, text.replace("/usr/local/bin/queuewright", binary));
  expect(await run("systemd-analyze", ["verify", unit])).toMatchObject({ status: 0, output: "" });
  await outputOf("systemd-analyze", ["security", "--offline=true", "--threshold=20", unit]);
});

test("the unit's settings start a server that asks for a sign-in, with or without the comments", async ({ start }) => {
  const settings = deployed("systemd/queuewright.toml");
  const { url } = await start({ xml: OPEN_TO_ALL, args: ["--config", settings] });
  expect((await fetch(`${url}/api/v1/file`)).status).toBe(401);

  const whole = test.info().outputPath("queuewright.toml");
  writeFileSync(whole, readFileSync(settings, "utf8").replace(/^# (?=\S+ = )/gm, ""));
  await outputOf(binary, ["completions", "bash", "--config", whole]);
});

test("Kubernetes admits the sidecar example as a restricted pod, and its settings work", async ({ start }) => {
  const manifest = readFileSync(deployed("kubernetes/sidecar.yaml"), "utf8");
  const kubernetes = new Kubernetes();
  try {
    await kubernetes.start();
    await kubernetes.apply(manifest, { dryRun: true });
    await expect(kubernetes.apply(manifest.replace("fsGroup:", "fsGrup:"), { dryRun: true })).rejects.toThrow("fsGrup");

    await kubernetes.apply(manifest);
    const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
    await kubernetes.call("POST", "/api/v1/namespaces", { body: { metadata: { name: "strict", labels } } });
    const { body: set } = await kubernetes.call<{
      spec: { template: { metadata: { labels: object }; spec: { volumes: object[] } } };
    }>("GET", "/apis/apps/v1/namespaces/default/statefulsets/resourcemanager");
    const { spec } = set.spec.template;
    spec.volumes.push(...["conf", "data"].map((name) => ({ name, persistentVolumeClaim: { claimName: name } })));
    const admit = (spec: object) =>
      kubernetes.call("POST", "/api/v1/namespaces/strict/pods?dryRun=All", {
        body: { metadata: { name: "rm" }, spec },
      });
    expect(await admit(spec)).toMatchObject({ status: 201 });
    expect(await admit({ ...spec, securityContext: {} })).toMatchObject({ status: 403 });

    // With no nodes, nothing enforces the policy. This checks what the API server has stored.
    const { body: policy } = await kubernetes.call<{ spec: object }>(
      "GET",
      "/apis/networking.k8s.io/v1/namespaces/default/networkpolicies/resourcemanager",
    );
    const open = [8030, 8031, 8032, 8088, 8090, 8480].map((port) => ({ port, protocol: "TCP" }));
    const podSelector = { matchLabels: set.spec.template.metadata.labels };
    expect(policy.spec).toEqual({ podSelector, policyTypes: ["Ingress"], ingress: [{ ports: open }] });

    const path = "/api/v1/namespaces/default/configmaps/resourcemanager";
    const { data } = (await kubernetes.call<{ data: Record<string, string> }>("GET", path)).body;
    const settings = test.info().outputPath("queuewright.toml");
    writeFileSync(settings, data["queuewright.toml"] ?? "");
    // The example's addresses are not this test's to call.
    const nowhere = `127.0.0.1:${await freePorts(1)}`;
    const args = ["--config", settings, "--rm-url", `http://${nowhere}`, "--rm-admin", nowhere];
    const { url, file } = await start({ xml: data["capacity-scheduler.xml"] ?? "", args });
    expect((await fetch(`${url}/api/v1/file`)).status).toBe(401);
    await outputOf(binary, ["check", file]);
  } finally {
    await kubernetes.stop();
  }
});

test("actionlint passes the release workflow, whose archive holds a working binary", async () => {
  await outputOf(await checkTool("actionlint"), [join(checkout, ".github/workflows/release.yml")]);
  const [archive, dir] = [test.info().outputPath("release.tar.gz"), test.info().outputPath("unpacked")];
  await outputOf(join(checkout, "scripts/package"), [binary, archive]);
  mkdirSync(dir);
  await outputOf("tar", ["-xzf", archive, "-C", dir]);
  expect(await outputOf(join(dir, "release/queuewright"), ["--version"])).toMatch(/^queuewright \d/);
  expect(readdirSync(join(dir, "release/completions"))).toHaveLength(3);
});
