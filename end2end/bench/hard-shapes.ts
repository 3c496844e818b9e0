/** Files whose parts multiply: a small text that asks for much work. */
import { properties } from "../harness/properties";

export interface HardShape {
  name: string;
  extension: "xml" | "yaml";
  /** `size` is 5,000, or ten times that. The old file has other names than the new one. */
  text: (size: number, isOld: boolean) => string;
}

const times = <T>(count: number, each: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => each(n));
const names = (stem: string, count: number): string => times(count, (n) => `${stem}${n}`).join(",");
const users = (count: number, isOld: boolean): string => names(isOld ? "former" : "user", count);

/** A closed root whose children each have `fields`. */
function yarn(queues: number, fields: Record<string, string>, others: Record<string, string> = {}): string {
  const values: Record<string, string | number> = {
    "maximum-applications": 100_000_000,
    "root.acl_submit_applications": " ",
    "root.acl_administer_queue": " ops",
    "root.queues": names("q", queues),
  };
  for (let n = 0; n < queues; n++) {
    for (const [field, value] of Object.entries({ capacity: "1w", ...fields })) values[`root.q${n}.${field}`] = value;
  }
  return properties({ ...values, ...others });
}

const ROOT = "partitions:\n- name: default\n  queues:\n  - name: root\n    submitacl: '*'\n";

function limits(size: number, isOld: boolean): string {
  const limit = (n: number, most: number) => `{users: [user${n}], maxapplications: ${most}}`;
  const onRoot = times(size, (n) => `    - ${limit(n, isOld ? 10 : 20)}\n`);
  const queues = times(size, (n) => `    - {name: q${n}, limits: [${limit(n, 5)}]}\n`);
  return `${ROOT}    limits:\n${onRoot.join("")}    queues:\n${queues.join("")}`;
}

function longParent(size: number): string {
  const name = "p".repeat(20 * size);
  return properties({ "root.queues": name, [`root.${name}.queues`]: names("q", 2 * size) });
}

export const HARD_SHAPES: HardShape[] = [
  { name: "YuniKorn: 5,000 user limits on root, and one on each of 5,000 queues", extension: "yaml", text: limits },
  {
    name: "A variable with 5,000 names, used by 5,000 queues",
    extension: "xml",
    text: (size, isOld) =>
      yarn(size, { acl_submit_applications: "${yarn.scheduler.capacity.admins}" }, { admins: users(size, isOld) }),
  },
  {
    name: "Root's 5,000 users replaced, with 5,000 queues",
    extension: "xml",
    text: (size, isOld) => yarn(size, {}, { "root.acl_submit_applications": users(size, isOld) }),
  },
  {
    name: "One list's 50,000 names replaced",
    extension: "xml",
    text: (size, isOld) => yarn(1, { acl_submit_applications: users(10 * size, isOld) }),
  },
  {
    name: "A parent with a 100,000-character name and 10,000 children",
    extension: "xml",
    text: (size, isOld) => (isOld ? yarn(1, {}) : longParent(size)),
  },
  {
    name: "14 MiB of one YAML list",
    extension: "yaml",
    text: (size, isOld) => (isOld ? ROOT : `${ROOT}    queues: [${"a,".repeat((size / 5000) * 7 * 2 ** 20)}a]\n`),
  },
];
