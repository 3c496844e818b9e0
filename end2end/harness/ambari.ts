/**
 * A stand-in for Ambari's server and agents, which no registry serves. It follows the source of release 2.7.8, refuses
 * what that refuses, writes the files as an agent does, and refreshes real ResourceManagers with Hadoop's own rmadmin.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Cluster } from "./cluster";
import { run } from "./processes";
import { escapeXml } from "./properties";
import { ADMIN } from "./resource-manager";
import { hadoopScript } from "./settings";
import { type Answer, type Call, need, Refusal, StandIn } from "./stand-in";

export const QUEUES = "capacity-scheduler";
const SERVICE_OF: Record<string, string> = { [QUEUES]: "YARN", "yarn-site": "YARN", "core-site": "HDFS" };
const HA_ID = "yarn.resourcemanager.ha.id";
const PASSWORD = "pass: wörd";
/** The agent's variables. Jinja makes any other name empty. */
const VARIABLES: Record<string, string> = { yarn_user: ADMIN };

type Values = Record<string, string>;

interface Configuration {
  type: string;
  tag: string;
  version: number;
  properties: Values;
  properties_attributes: Record<string, Values>;
}

interface ServiceVersion {
  service_name: string;
  service_config_version: number;
  service_config_version_note: string;
  createtime: number;
  group_id: number;
  group_name: string;
  configurations: Configuration[];
}

interface Host {
  name: string;
  cluster: Cluster;
  isInMaintenance?: boolean;
  isDown?: boolean;
}

interface Task {
  host_name: string;
  role: string;
  command: string;
  custom_command_name?: string;
  status: string;
  start_time: number;
  stderr: string;
}

type Entry = Partial<Configuration> & { type: string; tag: string; service_config_version_note?: string };

function valuesIn(file: string): Values {
  const found = readFileSync(file, "utf8").matchAll(/<name>(.*?)<\/name>\s*<value>([^]*?)<\/value>/g);
  return Object.fromEntries([...found].map(([, key, value]) => [key, value]));
}

export class Ambari extends StandIn {
  readonly hosts: Host[];
  readonly versions: ServiceVersion[] = [];
  readonly groups: { name: string; host: string; configuration: Configuration }[] = [];
  /** Whether our user has the role Service Administrator, and not only Service Operator. */
  maySave = true;
  private readonly configurations: Configuration[] = [];
  private readonly desired: Record<string, Configuration> = {};
  private readonly requests: Task[][] = [];
  private isStale = false;
  private lastTime = 0;

  /** It takes over the files of these clusters, as if it had started them. The first one is `127.0.0.1`. */
  constructor(...clusters: Cluster[]) {
    super();
    this.hosts = clusters.map((cluster, index) => ({ name: ["127.0.0.1", "localhost"][index], cluster }));
    for (const type of Object.keys(SERVICE_OF)) this.save(type, valuesIn(join(clusters[0].dir, `${type}.xml`)));
    this.hosts.forEach((host) => this.writeFiles(host));
    this.requests.push(this.hosts.map((host) => ({ ...this.task(host), command: "START", status: "COMPLETED" })));
    this.isStale = false;
  }

  /** What `serve`, `apply` and `doctor` need beside `ambari:prod`. */
  flags(password = PASSWORD): string[] {
    const file = join(this.hosts[0].cluster.scratch, "ambari.password");
    writeFileSync(file, `${password}\r\n`);
    return ["--ambari-url", this.url, "--ambari-user", "queuewright", "--ambari-password-file", file];
  }

  current(type = QUEUES): Configuration {
    return this.desired[type];
  }

  /** As someone does in Ambari's own pages: `changes` are saved, and not deployed. */
  save(type: string, changes: Values, attributes?: Record<string, Values>): void {
    const now = this.desired[type] as Configuration | undefined;
    const properties = { ...now?.properties, ...changes };
    const tag = `version${this.configurations.length}`;
    this.select(
      this.create({ type, tag, properties, properties_attributes: attributes ?? now?.properties_attributes }),
      "",
    );
  }

  override(name: string, host: string, properties: Values): void {
    const configuration = this.create({ type: QUEUES, tag: `group-${name}`, properties });
    const [group_id, service_name] = [this.groups.push({ name, host, configuration }), "YARN"];
    const service_config_version = this.versions.filter((one) => one.service_name === service_name).length + 1;
    const version = { service_name, service_config_version, service_config_version_note: "", createtime: this.now() };
    this.versions.push({ ...version, group_id, group_name: name, configurations: [configuration] });
  }

  protected answer({ method, path, query, headers, body }: Call): Answer {
    const login = `Basic ${Buffer.from(`queuewright:${PASSWORD}`).toString("base64")}`;
    need(headers.authorization === login, 403, "Unable to sign in. Invalid username/password combination.");
    if (method !== "GET") {
      need(headers["x-requested-by"], 400, "CSRF protection is turned on. X-Requested-By HTTP header is required.");
      need(headers["content-type"]?.startsWith("text/plain"), 500, "The body could not be read as a string.");
    }
    if (path === "/api/v1/clusters") return [200, { items: [{ Clusters: { cluster_name: "prod" } }] }];
    const below = need(/^\/api\/v1\/clusters\/prod(\/.*)?$/.exec(path), 404, "The requested resource doesn't exist");
    const route = `${method} ${below.at(1) ?? ""}`.trim();
    if (route === "PUT") return this.update(JSON.parse(body) as { Clusters: { desired_config: Entry[] } });
    if (route === "POST /configurations") return this.create(JSON.parse(body) as Entry) && [201];
    if (route === "POST /requests") return this.refresh(body);
    const request = /^GET \/requests\/(\d+)$/.exec(route)?.[1];
    if (request) return [200, { tasks: this.requests[Number(request)].map((Tasks) => ({ Tasks })) }];
    if (route !== "GET") return [200, { items: this.items(route, query) }];
    need(query.get("fields") === "Clusters/desired_configs", 400, "The stand-in has no other fields");
    const desired = Object.values(this.desired).map(({ type, tag, version }) => [type, { tag, version }] as const);
    return [200, { Clusters: { desired_configs: Object.fromEntries(desired) } }];
  }

  private items(route: string, query: URLSearchParams): unknown[] {
    const fields = query.get("fields")?.split(",") ?? [];
    // Ambari gives only what is asked for.
    const asked = (prefix: string, all: object) =>
      Object.fromEntries(
        Object.entries(all).filter(([name]) => fields.includes("*") || fields.includes(prefix + name)),
      );
    switch (route) {
      case "GET /configurations":
        return this.configurations
          .filter(({ type, tag }) => type === query.get("type") && tag === query.get("tag"))
          .map((found) => this.shown(found));
      case "GET /configurations/service_config_versions": {
        const among = [...query.keys()].map((key) => /^service_name\.in\((.*)\)$/.exec(key)?.[1]).find(Boolean);
        const services = (among ?? query.get("service_name") ?? "").split(",");
        const number = Number(query.get("service_config_version"));
        return this.versions
          .filter((one) => services.includes(one.service_name) && (!number || number === one.service_config_version))
          .map((one) => asked("", { ...one, configurations: one.configurations.map((each) => this.shown(each)) }));
      }
      case "GET /host_components":
        need(query.get("HostRoles/component_name") === "RESOURCEMANAGER", 400, "The stand-in has no other component");
        return this.hosts.map(({ name, isInMaintenance }) => {
          const maintenance_state = isInMaintenance ? "IMPLIED_FROM_HOST" : "OFF";
          return {
            HostRoles: asked("HostRoles/", { host_name: name, maintenance_state, stale_configs: this.isStale }),
          };
        });
      case "GET /config_groups":
        return this.groups.map(({ name, host, configuration: { type, tag } }) => ({
          ConfigGroup: asked("", { group_name: name, hosts: [{ host_name: host }], desired_configs: [{ type, tag }] }),
        }));
      case "GET /requests":
        return this.requests.map((tasks) => ({ tasks: tasks.map((task) => ({ Tasks: asked("tasks/Tasks/", task) })) }));
      default:
        throw new Refusal(404, `The stand-in has no ${route}`);
    }
  }

  /** Passwords become references, and an empty map is left out. */
  private shown({ properties, properties_attributes, ...rest }: Configuration): object {
    const hidden = Object.keys(properties_attributes.password ?? {}).map(
      (key) => [key, `SECRET:${rest.type}:${rest.version}:${key}`] as const,
    );
    const attributes = Object.keys(properties_attributes).length ? { properties_attributes } : {};
    return { ...rest, properties: { ...properties, ...Object.fromEntries(hidden) }, ...attributes };
  }

  private create({ type, tag, properties = {}, properties_attributes = {} }: Entry): Configuration {
    need(this.maySave, 403, "The authenticated user does not have authorization to create configurations");
    const ofType = this.configurations.filter((one) => one.type === type);
    need(!ofType.some((one) => one.tag === tag), 500, `Configuration with tag '${tag}' exists for '${type}'`);
    const resolved = (key: string, value: string) => {
      const [mark, , version, name] = value.split(":");
      const isReference = mark === "SECRET" && properties_attributes.password?.[key] === "true";
      return isReference ? ofType[Number(version) - 1].properties[name] : value;
    };
    const kept = Object.entries(properties).filter(([key]) => !key.includes("/"));
    const values = Object.fromEntries(kept.map(([key, value]) => [key, resolved(key, value)]));
    const created = { type, tag, version: ofType.length + 1, properties: values, properties_attributes };
    this.configurations.push(created);
    return created;
  }

  private update({ Clusters }: { Clusters: { desired_config: Entry[] } }): Answer {
    const [entry] = Clusters.desired_config;
    const known = this.configurations.find(({ type, tag }) => type === entry.type && tag === entry.tag);
    // So an unknown tag with no properties saves an empty configuration.
    const chosen = known && !entry.properties ? known : this.create(entry);
    const service_config_version = this.select(chosen, entry.service_config_version_note ?? "");
    return [200, { resources: [{ service_config_version }] }];
  }

  private select(configuration: Configuration, note: string): number {
    const service = SERVICE_OF[configuration.type];
    this.desired[configuration.type] = configuration;
    this.isStale = true;
    const number = this.versions.filter((one) => one.service_name === service).length + 1;
    this.versions.push({
      service_name: service,
      service_config_version: number,
      service_config_version_note: note,
      createtime: this.now(),
      group_id: -1,
      group_name: "Default",
      configurations: Object.values(this.desired).filter(({ type }) => SERVICE_OF[type] === service),
    });
    return number;
  }

  /** No two events share a millisecond. */
  private now(): number {
    return (this.lastTime = Math.max(Date.now(), this.lastTime + 1));
  }

  private task({ name }: Host): Task {
    const common = { role: "RESOURCEMANAGER", command: "CUSTOM_COMMAND", status: "IN_PROGRESS", stderr: "" };
    return { ...common, host_name: name, start_time: this.now() };
  }

  private refresh(body: string): Answer {
    const request = JSON.parse(body) as { RequestInfo: Values; "Requests/resource_filters": Values[] };
    const [{ service_name, component_name, hosts }] = request["Requests/resource_filters"];
    const command = `${service_name}/${component_name}/${request.RequestInfo.command}`;
    need(command === "YARN/RESOURCEMANAGER/REFRESHQUEUES", 400, `Unsupported action ${command}`);
    const named = this.hosts.filter((host) => hosts.split(",").includes(host.name) && !host.isInMaintenance);
    const tasks = named.map((host) => ({ ...this.task(host), custom_command_name: "REFRESHQUEUES" }));
    named.forEach((host, index) => void this.carryOut(host, tasks[index]));
    return [202, { Requests: { id: this.requests.push(tasks) - 1, status: "Accepted" } }];
  }

  private async carryOut(host: Host, task: Task): Promise<void> {
    if (host.isDown) return void Object.assign(task, { status: "TIMEDOUT", stderr: "The agent did not answer" });
    this.writeFiles(host);
    const { rm, dir } = host.cluster;
    const env = { HADOOP_USER_NAME: ADMIN };
    const { status, output } = await run(hadoopScript, [rm.version, "rmadmin", dir, "-refreshQueues"], { env });
    const failure = `Traceback (most recent call last):\nExecutionFailed: Execution of 'yarn rmadmin -refreshQueues' returned ${status}. ${output}`;
    Object.assign(task, status === 0 ? { status: "COMPLETED" } : { status: "FAILED", stderr: failure });
  }

  private writeFiles({ name, cluster }: Host): void {
    for (const { type, properties, properties_attributes } of Object.values(this.desired)) {
      const own = this.groups.filter(({ host, configuration }) => host === name && configuration.type === type);
      const values = Object.assign({ ...properties }, ...own.map((group) => group.configuration.properties)) as Values;
      // Both members of a pair run on one machine here, so each must be told which one it is.
      if (HA_ID in values) values[HA_ID] = `rm${this.hosts.findIndex((host) => host.name === name) + 1}`;
      const elements = Object.keys(values)
        .sort()
        .map((key) => {
          const value = values[key]
            .replaceAll(/{{\s*(.*?)\s*}}/g, (_, name: string) => VARIABLES[name] ?? "")
            .replace(/\n$/, "");
          const attributes = Object.entries(properties_attributes).filter(([, keys]) => key in keys);
          const more = attributes.map(([attribute, keys]) => `      <${attribute}>${keys[key]}</${attribute}>\n`);
          return `    <property>\n      <name>${key}</name>\n      <value>${escapeXml(value)}</value>\n${more.join("")}    </property>\n`;
        });
      const root = '  <configuration  xmlns:xi="http://www.w3.org/2001/XInclude">';
      writeFileSync(join(cluster.dir, `${type}.xml`), `${root}\n${elements.join("")}  </configuration>`);
    }
  }
}
