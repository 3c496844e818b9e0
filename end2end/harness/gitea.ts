/** A real Gitea on loopback, with one repository. */
import { mkdirSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { delimiter, join } from "node:path";
import { freePorts } from "./ports";
import { outputOf, Program } from "./processes";
import { checkout } from "./settings";
import { waitFor } from "./wait";

const REPOSITORY = "platform/hadoop";

type Command = (...args: string[]) => Promise<string>;

export interface PullRequest {
  title: string;
  body: string;
  state: string;
  head: { ref: string };
}

export class Gitea {
  private constructor(
    readonly url: string,
    private readonly dir: string,
    private readonly token: string,
    private readonly program: Program,
    private readonly gitea: Command,
  ) {}

  static async start(dir: string): Promise<Gitea> {
    const bin = await outputOf(join(checkout, "scripts/gitea"), [], { limitMs: 600_000 });
    const url = `http://127.0.0.1:${await freePorts(1)}`;
    const settings = [
      `RUN_USER = ${userInfo().username}\nI_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\nWORK_PATH = ${dir}`,
      `[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${new URL(url).port}\nROOT_URL = ${url}/`,
      "DISABLE_SSH = true\nOFFLINE_MODE = true\n[database]\nDB_TYPE = sqlite3\n[security]\nINSTALL_LOCK = true",
      "[cron.update_checker]\nENABLED = false\n[actions]\nENABLED = false\n[log]\nLEVEL = Warn",
    ];
    mkdirSync(dir);
    writeFileSync(join(dir, "app.ini"), settings.join("\n"));
    const env = { HOME: dir, PATH: [bin, process.env.PATH].join(delimiter) };
    const [binary, config] = [join(bin, "gitea"), ["--config", join(dir, "app.ini")]];
    // It logs to its standard output too.
    const gitea: Command = async (...args) =>
      (await outputOf(binary, [...config, ...args], { env })).replace(/[^]*\n/, "");
    await gitea("migrate");
    const user = ["--username", "platform"];
    await gitea(
      "admin",
      "user",
      "create",
      ...user,
      "--email",
      "platform@example.com",
      "--random-password",
      "--must-change-password=false",
    );
    const token = await gitea("admin", "user", "generate-access-token", ...user, "--scopes", "all", "--raw");
    const program = new Program(binary, [...config, "web"], env);
    const started = new Gitea(url, dir, token, program, gitea);
    try {
      await program.ready(async () => (await fetch(`${url}/api/healthz`)).ok);
      await started.call("POST", "/user/repos", {
        name: "hadoop",
        private: true,
        auto_init: true,
        default_branch: "main",
      });
    } catch (error) {
      await started.stop();
      throw error;
    }
    return started;
  }

  async stop(): Promise<void> {
    await this.program.stop("SIGKILL");
  }

  /** What `serve` and `apply` need. The token has no more than this scope. */
  async flags(path: string, scope = "write:repository"): Promise<string[]> {
    const file = join(this.dir, `${scope}.token`);
    const args = [
      "admin",
      "user",
      "generate-access-token",
      "-u",
      "platform",
      "-t",
      `${Date.now()}`,
      "--scopes",
      scope,
      "--raw",
    ];
    writeFileSync(file, await this.gitea(...args));
    return ["--git-url", `${this.url}/${REPOSITORY}.git`, "--git-path", path, "--git-token-file", file];
  }

  /** A call beneath the repository. */
  ask<T>(path: string, method = "GET", body?: object): Promise<T> {
    return this.call(method, `/repos/${REPOSITORY}${path}`, body);
  }

  /** Commits straight to main. */
  async commit(path: string, text: string): Promise<void> {
    const sha = (await this.ask<{ sha: string }>(`/contents/${path}`).catch(() => undefined))?.sha;
    await this.ask(`/contents/${path}`, sha ? "PUT" : "POST", { content: Buffer.from(text).toString("base64"), sha });
  }

  async read(path: string, ref = "main"): Promise<string> {
    return Buffer.from(
      (await this.ask<{ content: string }>(`/contents/${path}?ref=${ref}`)).content,
      "base64",
    ).toString();
  }

  async merge(number: number): Promise<void> {
    // It refuses while it still checks the pull request.
    const merged = () =>
      this.ask(`/pulls/${number}/merge`, "POST", { Do: "squash" }).then(
        () => true,
        () => false,
      );
    await waitFor(`pull request ${number} to merge`, merged);
  }

  private async call<T>(method: string, path: string, body?: object): Promise<T> {
    const headers = { Authorization: `token ${this.token}`, "Content-Type": "application/json" };
    const reply = await fetch(`${this.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${method} ${path} gave status ${reply.status}: ${text}`);
    return JSON.parse(text || "null") as T;
  }
}
