/** The examples for GitHub Actions and Ansible, and the pre-commit hook, run as their users run them. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { ADMIN, type Cluster, expect, test } from "../harness/fixtures";
import { type Environment, outputOf, Program, run } from "../harness/processes";
import { binary, checkout } from "../harness/settings";
import { checkTool } from "../harness/tools";
import { compact } from "../tests/files";

const WORKFLOW = join(checkout, "deploy/github-actions/queues.yml");
const FILE = "conf/capacity-scheduler.xml";
const WITH_BINARY = `${dirname(binary)}${delimiter}${process.env.PATH}`;

const queues = (shares: Record<string, number>, list = " group"): string =>
  compact({
    "root.queues": Object.keys(shares).join(","),
    "root.acl_submit_applications": " ",
    "root.acl_administer_queue": ADMIN,
    "root.a.acl_submit_applications": list,
    ...Object.fromEntries(Object.entries(shares).map(([name, share]) => [`root.${name}.capacity`, share])),
  });
const FIRST = queues({ a: 50, b: 50 });
const OPENED = queues({ a: 50, b: 50 }, "*");

class Repository {
  readonly dir = mkdtempSync(test.info().outputPath("repository-"));

  git(...args: string[]): Promise<string> {
    return outputOf("git", ["-C", this.dir, "-c", "user.name=Ann", "-c", "user.email=ann@example.org", ...args]);
  }

  async commit(files: Record<string, string>): Promise<string> {
    await this.git("init", "--quiet");
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.dir, name)), { recursive: true });
      writeFileSync(join(this.dir, name), text);
    }
    await this.git("add", ".");
    await this.git("commit", "--quiet", "--message", "Change the queues");
    return this.git("rev-parse", "HEAD");
  }

  async run(command: string, args: string[], env: Environment): Promise<{ status: number | null; output: string }> {
    const program = new Program(command, args, env, this.dir);
    return { status: await program.ended, output: program.output };
  }

  /** Runs the script of one of the workflow's steps, as GitHub's `shell: bash` does. */
  step(name: string, env: Environment): ReturnType<Repository["run"]> {
    const step = new RegExp(`- name: ${name}\\n[^]*?run: \\|\\n((?: {10}.*\\n)+)`).exec(readFileSync(WORKFLOW, "utf8"));
    return this.run("bash", ["-eo", "pipefail", "-c", step?.[1] ?? "exit 99"], { FILE, ...env });
  }
}

async function newestRevision({ file, dataDir }: Cluster): Promise<unknown> {
  const history = await outputOf(binary, ["history", file, "--data-dir", dataDir, "--format", "json"]);
  return (JSON.parse(history) as { revisions: unknown[] }).revisions[0];
}

test("the workflow plans a pull request, and keeps one comment up to date", async () => {
  await outputOf(await checkTool("actionlint"), [WORKFLOW]);
  const repository = new Repository();
  await repository.commit({ [FILE]: FIRST });
  await repository.commit({ [FILE]: OPENED });
  const archive = test.info().outputPath("release.tar.gz");
  await outputOf(join(checkout, "scripts/package"), [binary, archive]);

  const comments = [{ id: 1, user: { type: "User" }, body: `<!-- queuewright ${FILE} --> by a person` }];
  const api = createServer((request, response) => {
    void (async () => {
      const call = `${request.method} ${request.url?.replace("/repos/ops/queues/issues/", "")}`;
      const read = async () => ({ id: 2, user: { type: "Bot" }, ...((await json(request)) as { body: string }) });
      if (request.headers.authorization !== "Bearer secret") response.statusCode = 401;
      else if (call === "POST 7/comments") comments.push(await read());
      else if (call === "PATCH comments/2") comments[1] = await read();
      else if (call !== "GET 7/comments?per_page=100") response.statusCode = 404;
      response.end(JSON.stringify(comments));
    })();
  }).listen(0, "127.0.0.1");
  await once(api, "listening");

  const job = async (IS_REVIEWED: string) => {
    const temp = mkdtempSync(test.info().outputPath("runner-"));
    const env = {
      RUNNER_TEMP: temp,
      GITHUB_PATH: join(temp, "path"),
      GITHUB_OUTPUT: join(temp, "output"),
      GITHUB_STEP_SUMMARY: join(temp, "summary"),
      GITHUB_API_URL: `http://127.0.0.1:${(api.address() as AddressInfo).port}`,
      GITHUB_REPOSITORY: "ops/queues",
      FAIL_ON: /FAIL_ON: (.*)/.exec(readFileSync(WORKFLOW, "utf8"))?.[1] ?? "",
      IS_REVIEWED,
      ARCHIVE_URL: pathToFileURL(archive).href,
      ARCHIVE_SHA256: createHash("sha256").update(readFileSync(archive)).digest("hex"),
    };
    expect((await repository.step("Install Queuewright", { ...env, ARCHIVE_SHA256: "0".repeat(64) })).status).toBe(1);
    expect(await repository.step("Install Queuewright", env)).toEqual({ status: 0, output: "" });
    const PATH = `${readFileSync(env.GITHUB_PATH, "utf8").trim()}${delimiter}${process.env.PATH}`;
    const plan = await repository.step("Plan", { ...env, PATH });
    expect(readFileSync(env.GITHUB_OUTPUT, "utf8")).toBe("written=true\n");
    expect(await repository.step("Comment", { ...env, TOKEN: "secret", NUMBER: "7" })).toEqual({
      status: 0,
      output: "",
    });
    expect(comments).toHaveLength(2);
    expect(comments[1]?.body).toContain(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8"));
    return plan;
  };
  try {
    const refused = await job("false");
    expect(refused.status).toBe(1);
    expect(refused.output).toContain(`::error file=${FILE},line=6,title=open-to-everyone::`);
    expect(comments[1]?.body).toContain("This change fails the check");
    expect((await job("true")).status).toBe(0);
    expect(comments[1]?.body).not.toContain("This change fails the check");
    expect(comments[1]?.body).toContain('`"␣group"` → `"*"`');
  } finally {
    api.close();
  }
});

test("the workflow applies a push, unless the host's file was changed in another way", async ({ startCluster }) => {
  const cluster = await startCluster({ xml: FIRST, rm: true });
  const repository = new Repository();
  const BEFORE = await repository.commit({ [FILE]: FIRST });
  await repository.commit({ [FILE]: queues({ a: 100 }) });
  const env = {
    PATH: WITH_BINARY,
    RUNNER_TEMP: cluster.scratch,
    GITHUB_ACTOR: "octo",
    LIVE_FILE: cluster.file,
    QUEUEWRIGHT_RM_USER: ADMIN,
    QUEUEWRIGHT_DATA_DIR: cluster.dataDir,
  };
  cluster.write(`${FIRST}<!-- by hand -->\n`);
  expect(await repository.step("Apply", { ...env, BEFORE })).toMatchObject({ status: 1 });
  expect((await cluster.rm.queues())["root.b"]).toMatchObject({ state: "RUNNING" });
  cluster.write(FIRST);
  expect(await repository.step("Apply", { ...env, BEFORE })).toMatchObject({ status: 0 });
  expect(Object.keys(await cluster.rm.queues())).toEqual(["root", "root.a"]);
  expect(await newestRevision(cluster)).toMatchObject({ author: "octo", outcome: "applied" });
  expect(await repository.step("Apply", { ...env, BEFORE: "" })).toMatchObject({ status: 0 });
});

test("the playbook plans in check mode, applies once, and refuses to open a queue", async ({ startCluster }) => {
  test.setTimeout(900_000);
  const ansible = await checkTool("ansible-playbook");
  const included = (xml: string) => xml.replace("</configuration>", '<include href="more.xml"/>\n$&');
  const files = { "more.xml": compact({ "root.a.maximum-applications": 7 }) };
  const cluster = await startCluster({ xml: included(FIRST), files, rm: true });
  const [inventory, source] = [join(cluster.scratch, "hosts"), join(cluster.scratch, "new.xml")];
  writeFileSync(inventory, "[resourcemanager]\nlocalhost ansible_connection=local\n");
  const play = async (xml: string, more: object = {}, ...flags: string[]) => {
    writeFileSync(source, included(xml));
    const variables = JSON.stringify({
      ansible_python_interpreter: join(dirname(ansible), "python"),
      queuewright_src: source,
      queuewright_dest: cluster.file,
      queuewright_binary: binary,
      queuewright_rm_user: ADMIN,
      queuewright_author: "ann",
      queuewright_message: "Costs $HOME",
      queuewright_apply_flags: ["--data-dir", cluster.dataDir],
      ...more,
    });
    const args = ["-i", inventory, join(checkout, "deploy/ansible/deploy-queues.yml"), "-e", variables, ...flags];
    const env = { LC_ALL: "C.UTF-8", ANSIBLE_HOME: join(cluster.scratch, "ansible"), ANSIBLE_PIPELINING: "1" };
    return (await run(ansible, args, { env, limitMs: 300_000 })).output;
  };

  const shifted = queues({ a: 70, b: 30 });
  expect(await play(shifted, {}, "--check")).toMatch(/root\.a [^]* changed=1 .*failed=0/);
  expect(cluster.read()).toBe(included(FIRST));
  expect(await play(shifted)).toMatch(/changed=1 .*failed=0/);
  expect((await cluster.rm.queues())["root.a"]).toMatchObject({ capacity: 70 });
  expect(await newestRevision(cluster)).toMatchObject({ author: "ann", message: "Costs $HOME" });
  expect(await play(shifted)).toMatch(/changed=0 .*failed=0/);
  expect(await play(shifted, {}, "--check")).toMatch(/changed=0 .*failed=0/);
  expect(await play(OPENED)).toMatch(/--fail-on open-to-everyone[^]*failed=1/);
  expect(cluster.read()).toBe(included(shifted));
  expect(await play(queues({ a: 100 }), { queuewright_drain: true })).toMatch(/changed=1 .*failed=0/);
  expect(Object.keys(await cluster.rm.queues())).toEqual(["root", "root.a"]);
});

test("the pre-commit hook checks the files of both schedulers, and no others", async () => {
  test.setTimeout(600_000);
  const [hooks, repository] = [new Repository(), new Repository()];
  copyFileSync(join(checkout, ".pre-commit-hooks.yaml"), join(hooks.dir, ".pre-commit-hooks.yaml"));
  const rev = await hooks.commit({});
  const config = JSON.stringify({ repos: [{ repo: hooks.dir, rev, hooks: [{ id: "queuewright" }] }] });
  const check = async (files: Record<string, string>) => {
    await repository.commit({ ".pre-commit-config.yaml": config, ...files });
    const env = { PATH: WITH_BINARY, PRE_COMMIT_HOME: test.info().outputPath("pre-commit") };
    return repository.run(await checkTool("pre-commit"), ["run", "--all-files"], env);
  };
  const yaml = (name: string) => `partitions: [{name: default, queues: [{name: root, queues: [{name: "${name}"}]}]}]\n`;
  const map = (name: string) =>
    `kind: ConfigMap\nmetadata: {name: yunikorn-configs}\ndata:\n  queues.yaml: |\n    ${yaml(name)}`;
  const files = (name: string) => ({ "k8s/queues.yaml": yaml(name), "yunikorn-configs.yml": map(name) });

  expect(await check({ ...files("a"), [FILE]: FIRST, "other.yaml": "a: b\n" })).toMatchObject({ status: 0 });
  const { status, output } = await check({ ...files("a b"), [FILE]: queues({ a: 1 }) });
  expect(status).toBe(1);
  for (const name of [...Object.keys(files("")), FILE]) expect(output).toContain(`${name}: 1 error`);
});
