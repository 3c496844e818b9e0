/** A real kube-apiserver and etcd on loopback, with no nodes and no controllers. */
import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePorts } from "./ports";
import { outputOf, Program } from "./processes";
import { checkout } from "./settings";

const ADMIN_TOKEN = "admin-token";
const CLUSTER_WIDE = /^(Namespace|Cluster\w+|ValidatingAdmissionPolicy\w*)$/;

export interface Reply<T> {
  status: number;
  /** A refusal has a `message`. */
  body: T & { message?: string };
}

export interface CallOptions {
  body?: object | string;
  contentType?: string;
  /** The user to act as, who may do everything. */
  as?: string;
}

export class Kubernetes {
  readonly dir = mkdtempSync(join(tmpdir(), "queuewright-kubernetes-"));
  private readonly certificate = join(this.dir, "certs/apiserver.crt");
  private readonly programs: Program[] = [];
  private url = "";
  private kubeconfigs = 0;

  async start(): Promise<void> {
    const bin = await outputOf(join(checkout, "scripts/kubernetes"), [], { limitMs: 600_000 });
    const port = await freePorts(3);
    const [etcd, key, tokens] = [`http://127.0.0.1:${port + 1}`, join(this.dir, "sa.key"), join(this.dir, "tokens")];
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    writeFileSync(key, privateKey.export({ type: "pkcs1", format: "pem" }));
    writeFileSync(tokens, `${ADMIN_TOKEN},admin,1,system:masters\n`);
    this.url = `https://127.0.0.1:${port}`;
    this.programs.push(
      new Program(join(bin, "etcd"), [
        `--data-dir=${join(this.dir, "etcd")}`,
        `--listen-client-urls=${etcd}`,
        `--advertise-client-urls=${etcd}`,
        `--listen-peer-urls=http://127.0.0.1:${port + 2}`,
      ]),
    );
    const server = new Program(join(bin, "kube-apiserver"), [
      `--etcd-servers=${etcd}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      `--secure-port=${port}`,
      "--endpoint-reconciler-type=none",
      `--cert-dir=${join(this.dir, "certs")}`,
      `--token-auth-file=${tokens}`,
      "--authorization-mode=RBAC",
      // No controller makes each namespace's default account.
      "--disable-admission-plugins=ServiceAccount",
      "--service-account-issuer=queuewright-test",
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
    ]);
    this.programs.push(server);
    await server.ready(async () => (await this.call("GET", "/readyz")).status === 200);
  }

  async stop(): Promise<void> {
    for (const program of this.programs) await program.stop("SIGKILL");
    rmSync(this.dir, { recursive: true, force: true });
  }

  call<T = object>(method: string, path: string, options: CallOptions = {}): Promise<Reply<T>> {
    const { body, contentType = "application/json", as } = options;
    const acting = as ? { "Impersonate-User": as, "Impersonate-Group": "system:masters" } : {};
    const headers = { Authorization: `Bearer ${ADMIN_TOKEN}`, "Content-Type": contentType, ...acting };
    return new Promise((resolve, reject) => {
      const sent = request(this.url + path, { method, headers, ca: readFileSync(this.certificate) }, (reply) => {
        let text = "";
        reply.setEncoding("utf8").on("data", (part: string) => (text += part));
        reply.on("end", () => {
          const parsed = (text.startsWith("{") ? JSON.parse(text) : { message: text }) as Reply<T>["body"];
          resolve({ status: reply.statusCode ?? 0, body: parsed });
        });
      });
      sent.on("error", reject).end(typeof body === "object" ? JSON.stringify(body) : body);
    });
  }

  /** Applies every document of a manifest, with unknown fields refused. Each must be accepted. */
  async apply(manifest: string, { dryRun = false } = {}): Promise<void> {
    for (const body of manifest.split(/^---$/m)) {
      const [version, kind, name, namespace] = ["apiVersion", "kind", "  name", "  namespace"].map(
        (key) => new RegExp(`^${key}: (\\S+)`, "m").exec(body)?.[1] ?? "",
      ) as [string, string, string, string];
      const plural = `${kind.toLowerCase().replace(/y$/, "ie").replace(/s$/, "se")}s`;
      const scope = CLUSTER_WIDE.test(kind) ? "" : `/namespaces/${namespace || "default"}`;
      const path = `/${version === "v1" ? "api" : "apis"}/${version}${scope}/${plural}/${name}`;
      const query = `?fieldManager=test&force=true&fieldValidation=Strict${dryRun ? "&dryRun=All" : ""}`;
      const reply = await this.call("PATCH", path + query, { body, contentType: "application/apply-patch+yaml" });
      if (reply.status >= 300) throw new Error(`${kind} ${name} was refused: ${reply.body.message}`);
    }
  }

  addNamespace(name: string): Promise<void> {
    return this.apply(`apiVersion: v1\nkind: Namespace\nmetadata:\n  name: ${name}\n`);
  }

  async tokenOf(namespace: string, account: string): Promise<string> {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`;
    return (await this.call<{ status: { token: string } }>("POST", path, { body: { spec: {} } })).body.status.token;
  }

  /** The path of a kubeconfig that names this server and no other. */
  kubeconfig(token = ADMIN_TOKEN): string {
    const path = join(this.dir, `kubeconfig-${this.kubeconfigs++}`);
    const config = {
      "current-context": "test",
      contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
      clusters: [{ name: "test", cluster: { server: this.url, "certificate-authority": this.certificate } }],
      users: [{ name: "test", user: { token } }],
    };
    writeFileSync(path, JSON.stringify(config));
    return path;
  }
}
