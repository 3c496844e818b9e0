import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Directory, SUFFIX } from "../harness/directory";
import { expect, test } from "../harness/fixtures";
import { freePorts } from "../harness/ports";
import { outputOf, run } from "../harness/processes";
import { Server } from "../harness/server";
import { binary } from "../harness/settings";
import { addUser, passwordOf } from "../harness/team";
import { SMALL } from "../tests/files";

const dn = (name: string): string => `uid=${name},ou=people,${SUFFIX}`;
const password = (text: string): string => `userPassword:: ${Buffer.from(text).toString("base64")}`;
const person = (name: string): string =>
  `dn: ${dn(name)}\nobjectClass: inetOrgPerson\ncn: ${name}\nsn: ${name}\n${password(passwordOf(name))}`;
const ENTRIES = [
  ...["people", "groups"].map((name) => `dn: ou=${name},${SUFFIX}\nobjectClass: organizationalUnit`),
  ...["searcher", "ann", "ed", "vi (ext)", "stranger"].map(person),
  `dn: cn=Ops,ou=groups,${SUFFIX}\nobjectClass: groupOfNames\nmember: ${dn("ann")}`,
  `dn: cn=leads,ou=groups,${SUFFIX}\nobjectClass: posixGroup\ngidNumber: 7\nmemberUid: ed\nmemberUid: ann`,
  `dn: cn=guests,ou=groups,${SUFFIX}\nobjectClass: groupOfUniqueNames\nuniqueMember: ${dn("vi (ext)")}`,
  // Someone who may create entries beside the users has made a group with the admins' name.
  `dn: cn=Ops,ou=people,${SUFFIX}\nobjectClass: groupOfNames\nmember: ${dn("stranger")}`,
].join("\n\n");

let directory: Directory;

test.beforeEach(async () => {
  directory = new Directory(mkdtempSync(join(tmpdir(), "queuewright-ldap-")));
  await directory.start(ENTRIES);
  writeFileSync(directory.path("secret"), `${passwordOf("searcher")}\r\n`);
});

test.afterEach(async () => {
  await directory.stop();
  rmSync(directory.path(""), { recursive: true });
});

const searching = (): string[] => [
  ...["--auth", "ldap,local", "--ldap-recheck", "0", "--ldap-user-base", `ou=people,${SUFFIX}`],
  ...["--ldap-bind-dn", dn("searcher"), "--ldap-bind-password-file", directory.path("secret")],
];

const serving = (...connection: string[]): { xml: string; args: string[] } => ({
  xml: SMALL,
  args: [
    ...[...searching(), ...connection, "--ldap-group-base", `ou=groups,${SUFFIX}`],
    ...["--admin-group", "ops", "--editor-group", "leads", "--viewer-group", "guests"],
  ],
});

/** Gives a way to ask who the session is: `name role`, or else the status of the refusal. */
async function signIn(server: Server, name: string, password = passwordOf(name)): Promise<() => Promise<string>> {
  const body = new URLSearchParams({ name, password });
  const reply = await fetch(`${server.url}/sign-in`, { method: "POST", body, redirect: "manual" });
  const cookie = reply.headers.get("set-cookie")?.split(";")[0];
  return async () => (cookie ? await whoIs(server, { Cookie: cookie }) : `${reply.status}`);
}

async function whoIs(server: Server, credentials: Record<string, string>): Promise<string> {
  const headers = { ...credentials, "Content-Type": "application/json" };
  const status = await fetch(`${server.url}/fn/status`, { method: "POST", headers, body: "{}" });
  if (!status.ok) return `${status.status}`;
  const { team } = (await status.json()) as { team: { name: string; role: string } };
  return `${team.name} ${team.role}`;
}

const modify = (entry: string, change: string): string => `dn: ${entry}\nchangetype: modify\n${change}`;

const identity = async (...args: Parameters<typeof signIn>): Promise<string> => (await signIn(...args))();

test("groups give roles, and an empty password fails although the directory takes it", async ({ start }) => {
  const server = await start(serving("--ldap-url", directory.url));
  expect((await run("ldapwhoami", ["-x", "-H", directory.url, "-D", dn("ann"), "-w", ""])).status).toBe(0);
  for (const [name, password, expected] of [
    ["ann", passwordOf("ann"), "ann admin"],
    [" ED ", passwordOf("ed"), "ed editor"],
    ["vi (ext)", passwordOf("vi (ext)"), "vi (ext) viewer"],
    ["stranger", passwordOf("stranger"), "403"],
    ["ann", "", "401"],
    ["ann", " ", "401"],
    ["ann", passwordOf("ed"), "401"],
    ["an*", passwordOf("ann"), "401"],
    ["ann)(uid=ann", passwordOf("ann"), "401"],
  ]) {
    expect(await identity(server, name, password), `${name} with "${password}"`).toBe(expected);
  }
  expect(server.log()).not.toContain("pass &");
});

test("ldaps and StartTLS trust only the given authority, or else the system's", async ({ start }) => {
  for (const connection of [
    ["--ldap-url", `ldaps://127.0.0.1:1,${directory.secureUrl}`],
    ["--ldap-url", directory.url, "--ldap-starttls"],
  ]) {
    const trusting = await start(serving(...connection, "--ldap-ca", directory.path("ca.pem")));
    expect(await identity(trusting, "ann"), trusting.log()).toBe("ann admin");
    // One file that cannot be read must not cost the other certificates.
    writeFileSync(directory.path("broken.pem"), "-----BEGIN CERTIFICATE-----\n");
    const env = { SSL_CERT_FILE: directory.path("ca.pem"), SSL_CERT_DIR: directory.path("") };
    const bySystem = await start({ ...serving(...connection), env });
    expect(await identity(bySystem, "ann"), bySystem.log()).toBe("ann admin");
    for (const authority of [["--ldap-ca", directory.path("other-ca.pem")], []]) {
      const doubting = await start(serving(...connection, ...authority));
      expect(await identity(doubting, "ann")).toBe("503");
      await expect.poll(doubting.log).toContain("certificate");
    }
  }
});

test("a session ends with its user, password or role, and outlasts an outage", async ({ start }) => {
  const server = await start(serving("--ldap-url", directory.url));
  const ann = await signIn(server, "ann");
  // The directory's record of a password's change counts in seconds.
  const old = await signIn(server, "vi (ext)");
  await expect
    .poll(async () => {
      await directory.change(modify(dn("vi (ext)"), `replace: userPassword\n${password("another one")}`));
      return old();
    })
    .toBe("401");
  const [vi, ed] = [await signIn(server, "vi (ext)", "another one"), await signIn(server, "ed")];
  expect([await vi(), await ed()]).toEqual(["vi (ext) viewer", "ed editor"]);
  await directory.change(`dn: ${dn("vi (ext)")}\nchangetype: delete`);
  await directory.change(modify(`cn=leads,ou=groups,${SUFFIX}`, "delete: memberUid\nmemberUid: ed"));
  expect([await vi(), await ed(), await ann()]).toEqual(["401", "401", "ann admin"]);

  await addUser(server.cluster, "rescue", "admin");
  await directory.stop();
  expect([await ann(), await identity(server, "ann")]).toEqual(["ann admin", "503"]);
  expect(await identity(server, "rescue")).toBe("rescue admin");
});

test(
  "over TLS, a DN gives its role to one group or user, until the directory changes",
  { tag: "@ci" },
  async ({ start }) => {
    const roles = [
      ...["--admin-group", `CN=OPS, OU=Groups,${SUFFIX}`, "--admin-group", `cn=absent,ou=groups,${SUFFIX}`],
      ...["--editor-group", `cn=leads,ou=groups,${SUFFIX}`, "--viewer-user", dn("vi (ext)")],
    ];
    const args = [...searching(), "--ldap-url", directory.secureUrl, ...roles];
    const env = { SSL_CERT_FILE: directory.path("ca.pem") };
    const server = await start({ xml: SMALL, args, env });
    const sessions = await Promise.all(["ann", "ed", "vi (ext)", "stranger"].map((name) => signIn(server, name)));
    const add = ["token", "add", "own", "--role", "admin", "--owner", "ANN", "--data-dir", server.cluster.dataDir];
    const bearer = { Authorization: `Bearer ${await outputOf(binary, add)}` };
    const everyone = () => Promise.all([whoIs(server, bearer), ...sessions.map((session) => session())]);
    expect(await everyone(), server.log()).toEqual([
      "token:own@ann admin",
      "ann admin",
      "ed editor",
      "vi (ext) viewer",
      "403",
    ]);
    expect(await identity(server, "ann", passwordOf("ed"))).toBe("401");

    await directory.change(modify(`cn=Ops,ou=groups,${SUFFIX}`, `replace: member\nmember: ${dn("searcher")}`));
    expect(await everyone()).toEqual(["token:own@ann editor", "401", "ed editor", "vi (ext) viewer", "403"]);
    await directory.change(`dn: ${dn("ann")}\nchangetype: delete`);
    expect(await whoIs(server, bearer)).toBe("403");

    const proxy = ["--auth", "proxy", "--trusted-proxy", "127.0.0.1", "--admin-user", "ed"];
    const behindProxy = [...searching(), "--ldap-url", directory.secureUrl, ...proxy];
    const second = new Server(server.cluster, await freePorts(1), { args: behindProxy, env });
    try {
      await second.restart();
      expect(await whoIs(second, bearer), "a proxy does not bring a removed owner back").toBe("403");
    } finally {
      await second.stop();
    }
  },
);

test("a replica that accepts and then hangs is left for the next, which ends a removed admin's session", async ({
  start,
}) => {
  let [hangs, hungConnections] = [false, 0];
  const replica = createServer((caller) => {
    caller.on("error", () => caller.destroy());
    if (hangs) return void hungConnections++;
    const onward = connect(Number(new URL(directory.url).port), "127.0.0.1").on("error", () => caller.destroy());
    caller.pipe(onward).pipe(caller);
  }).unref();
  await once(replica.listen(0, "127.0.0.1"), "listening");
  const first = `ldap://127.0.0.1:${(replica.address() as AddressInfo).port}`;
  const server = await start(serving("--ldap-url", first, "--ldap-url", directory.url));
  const ann = await signIn(server, "ann");
  expect(await ann()).toBe("ann admin");

  hangs = true;
  await directory.change(`dn: ${dn("ann")}\nchangetype: delete`);
  expect([await ann(), await identity(server, "ed"), hungConnections]).toEqual(["401", "ed editor", 1]);
  replica.close();
});
