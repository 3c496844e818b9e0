/** A real OpenLDAP server on loopback, with ldaps and StartTLS under a certificate authority of its own. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePorts } from "./ports";
import { outputOf, Program, run } from "./processes";

export const SUFFIX = "dc=example,dc=com";
const ROOT = { dn: `cn=root,${SUFFIX}`, password: "root's secret" };

export class Directory {
  url = "";
  secureUrl = "";
  private program: Program | undefined;

  constructor(private readonly dir: string) {}

  path(name: string): string {
    return join(this.dir, name);
  }

  /** `entries` is LDIF. Only those who are bound can search, and a bind with no password succeeds, as anonymous. */
  async start(entries: string): Promise<void> {
    mkdirSync(this.path("db"), { recursive: true });
    await this.certify("ca");
    await this.certify("other-ca");
    await this.certify("server", "ca");
    const port = await freePorts(2);
    [this.url, this.secureUrl] = [`ldap://127.0.0.1:${port}`, `ldaps://127.0.0.1:${port + 1}`];
    const configuration = [
      ...["core", "cosine", "nis", "inetorgperson"].map((name) => `include /etc/ldap/schema/${name}.schema`),
      "modulepath /usr/lib/ldap",
      "moduleload back_mdb",
      "moduleload ppolicy",
      "allow bind_anon_dn",
      `TLSCertificateFile ${this.path("server.pem")}`,
      `TLSCertificateKeyFile ${this.path("server.key")}`,
      "database mdb",
      `suffix "${SUFFIX}"`,
      `rootdn "${ROOT.dn}"`,
      `rootpw "${ROOT.password}"`,
      `directory ${this.path("db")}`,
      "overlay ppolicy",
      `ppolicy_default "cn=policy,${SUFFIX}"`,
      "access to attrs=userPassword by * auth",
      "access to * by users read",
    ];
    writeFileSync(this.path("slapd.conf"), configuration.join("\n") + "\n");
    const listen = `${this.url} ${this.secureUrl}`;
    this.program = new Program("/usr/sbin/slapd", ["-d", "0", "-f", this.path("slapd.conf"), "-h", listen]);
    await this.program.ready(async () => (await run("ldapwhoami", ["-x", "-H", this.url])).status === 0);
    await this.change(`dn: ${SUFFIX}\nobjectClass: domain\n
dn: cn=policy,${SUFFIX}\nobjectClass: device\nobjectClass: pwdPolicy\npwdAttribute: userPassword\npwdMaxAge: 86400\n
${entries}`);
  }

  /** Entries with no changetype are added. */
  async change(ldif: string): Promise<void> {
    const file = this.path("change.ldif");
    writeFileSync(file, `${ldif}\n`);
    await outputOf("ldapadd", ["-x", "-H", this.url, "-D", ROOT.dn, "-w", ROOT.password, "-f", file]);
  }

  async stop(): Promise<void> {
    await this.program?.stop();
  }

  private async certify(name: string, authority?: string): Promise<void> {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}`.split(" ");
    const signed = authority
      ? ["-CA", this.path(`${authority}.pem`), "-CAkey", this.path(`${authority}.key`)].concat(
          ["subjectAltName=IP:127.0.0.1", "basicConstraints=CA:FALSE"].flatMap((extension) => ["-addext", extension]),
        )
      : [];
    await outputOf("openssl", [
      ...request,
      "-keyout",
      this.path(`${name}.key`),
      "-out",
      this.path(`${name}.pem`),
      ...signed,
    ]);
  }
}
