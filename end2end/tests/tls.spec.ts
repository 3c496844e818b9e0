import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { expect, open, properties, test } from "../harness/fixtures";
import { freePorts } from "../harness/ports";
import { outputOf, Program, run } from "../harness/processes";
import { printedLink } from "../harness/server";
import { binary } from "../harness/settings";

test.use({ ignoreHTTPSErrors: true });

async function issue(certificate: string, key: string): Promise<Buffer> {
  const kind = ["-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
  const name = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  await outputOf("openssl", ["req", ...kind, ...name, "-out", certificate, "-keyout", key]);
  return readFileSync(certificate);
}

function isSignedBy(url: string, ca: Buffer): Promise<boolean> {
  return new Promise((resolve) => {
    const asked = get(`${url}/healthz`, { ca, agent: false }, (reply) => resolve(reply.resume().statusCode === 200));
    asked.on("error", () => resolve(false));
  });
}

test("it serves HTTPS from a settings file, and takes up a renewed certificate", async ({ startCluster, page }) => {
  const { scratch, file } = await startCluster({ xml: properties({ "root.queues": "a", "root.a.capacity": "100" }) });
  const [certificate, key, config] = [join(scratch, "crt"), join(scratch, "key"), join(scratch, "settings.toml")];
  const listen = `127.0.0.1:${await freePorts(1)}`;
  const url = `https://${listen}`;
  writeFileSync(config, `listen = "${listen}"\ndata-dir = "data"\n[tls]\ncert = "crt"\nkey = "key"\n`);
  const serve = ["serve", file, "--config", config];
  const first = await issue(certificate, key);
  await issue(join(scratch, "other.crt"), join(scratch, "other.key"));
  for (const [flag, name, cause] of [
    ["--tls-key", "other.key", "cannot be used with the key"],
    ["--tls-key", "crt", "no unencrypted PEM private key"],
    ["--tls-cert", "key", "no PEM certificate"],
  ] as const) {
    const refusal = await run(binary, [...serve, flag, join(scratch, name)]);
    expect([refusal.status, refusal.output]).toEqual([2, expect.stringContaining(cause)]);
  }

  const server = new Program(binary, serve);
  try {
    await server.ready(() => isSignedBy(url, first));
    expect((await run(binary, ["health", "--config", config])).status).toBe(0);
    expect((await run(binary, ["health", "--listen", listen])).status).toBe(1);
    await open(page, await printedLink(server));
    expect(await page.context().cookies()).toMatchObject([{ secure: true }]);
    await page.close();

    writeFileSync(key, "half written");
    await expect.poll(() => server.output).toContain("The old certificate stays in use");
    expect(await isSignedBy(url, first)).toBe(true);
    const second = await issue(certificate, key);
    await expect.poll(() => isSignedBy(url, second)).toBe(true);
  } finally {
    expect(await server.stop()).toBe(0);
  }
});
