import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { curl } from "./curl";
import { freePorts } from "./ports";
import { type Environment, outputOf, Program } from "./processes";
import { ADMIN, type ResourceManagerOptions } from "./resource-manager";

export const REALM = "QUEUEWRIGHT.TEST";

const PRINCIPALS = ["rm/localhost", "HTTP/localhost", ADMIN, "member", "stranger"];

/** An MIT KDC on loopback, which shares nothing with the machine's own Kerberos. */
export class Kdc {
  private readonly dir = mkdtempSync(join(tmpdir(), "queuewright-kdc-"));
  readonly config = join(this.dir, "krb5.conf");
  /** For any client. Its ticket cache is empty. */
  readonly env: Environment = {
    KRB5_CONFIG: this.config,
    KRB5_KDC_PROFILE: join(this.dir, "kdc.conf"),
    KRB5CCNAME: this.cache("nobody"),
    KRB5_CLIENT_KTNAME: join(this.dir, "none"),
    PATH: `${process.env.PATH}:/usr/sbin`,
  };
  private readonly signedIn = new Set<string>();
  private program: Program | undefined;

  async start(): Promise<void> {
    const address = `127.0.0.1:${await freePorts(1)}`;
    const noDns = ["dns_lookup_kdc", "dns_lookup_realm", "dns_canonicalize_hostname", "rdns"];
    writeFileSync(
      this.config,
      `[libdefaults]\ndefault_realm = ${REALM}\nudp_preference_limit = 1\nqualify_shortname = ""\n` +
        `${noDns.map((name) => `${name} = false\n`).join("")}[realms]\n${REALM} = {\nkdc = ${address}\n}\n`,
    );
    writeFileSync(
      this.env.KRB5_KDC_PROFILE,
      `[kdcdefaults]\nkdc_listen = ${address}\nkdc_tcp_listen = ${address}\n[logging]\nkdc = STDERR\n` +
        `[realms]\n${REALM} = {\ndatabase_name = ${this.dir}/principals\nkey_stash_file = ${this.dir}/stash\n` +
        "max_renewable_life = 1d\n}\n",
    );
    await outputOf("kdb5_util", ["create", "-s", "-P", "for this test"], { env: this.env });
    for (const principal of PRINCIPALS) await this.add(principal);
    this.program = new Program("krb5kdc", ["-n"], this.env);
    await this.program.ready(async () => Boolean(await this.ticketsOf(ADMIN)));
  }

  /** `flags` are those of kadmin's `addprinc`. */
  async add(principal: string, ...flags: string[]): Promise<void> {
    await outputOf("kadmin.local", ["addprinc", "-randkey", ...flags, principal], { env: this.env });
    await outputOf("kadmin.local", ["ktadd", "-k", this.keytab(principal), principal], { env: this.env });
  }

  keytab(principal: string): string {
    return join(this.dir, `${principal.replace("/", "-")}.keytab`);
  }

  cache(name: string): string {
    return `FILE:${join(this.dir, `${name}.cache`)}`;
  }

  /** Gets a new ticket into the cache of that name, and gives the environment that uses it. */
  async kinit(principal: string, cache: string, ...flags: string[]): Promise<Environment> {
    const env = { ...this.env, KRB5CCNAME: this.cache(cache) };
    await outputOf("kinit", [...flags, "-kt", this.keytab(principal), principal], { env });
    return env;
  }

  readonly ticketsOf = async (user: string): Promise<Environment> => {
    if (!this.signedIn.has(user)) await this.kinit(user, user);
    this.signedIn.add(user);
    return { ...this.env, KRB5CCNAME: this.cache(user) };
  };

  /** A ResourceManager that asks for Kerberos on both ports. */
  secure(protection: string, more: ResourceManagerOptions = {}): ResourceManagerOptions {
    return {
      rmEnv: { JAVA_TOOL_OPTIONS: `-Djava.security.krb5.conf=${this.config}` },
      transport: curl({ ticketsOf: this.ticketsOf }),
      ...more,
      site: {
        "yarn.resourcemanager.principal": `rm/_HOST@${REALM}`,
        "yarn.resourcemanager.keytab": this.keytab("rm/localhost"),
        ...more.site,
      },
      core: {
        "hadoop.security.authentication": "kerberos",
        "hadoop.rpc.protection": protection,
        "hadoop.http.filter.initializers": "org.apache.hadoop.security.AuthenticationFilterInitializer",
        "hadoop.http.authentication.type": "kerberos",
        "hadoop.http.authentication.kerberos.principal": `HTTP/localhost@${REALM}`,
        "hadoop.http.authentication.kerberos.keytab": this.keytab("HTTP/localhost"),
        ...more.core,
      },
    };
  }

  async stop(): Promise<void> {
    await this.program?.stop("SIGKILL");
    rmSync(this.dir, { recursive: true, force: true });
  }
}
