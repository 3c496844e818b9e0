/** Generated files of any size, in which each queue has five properties. */
import { properties } from "../harness/properties";

export const SIZES = [100, 1000, 10_000];

export interface Shape {
  /** All queues are children of root. Otherwise they are leaves, 20 to a parent, and the parents come on top. */
  flat?: boolean;
  /** One leaf has another maximum. */
  resized?: boolean;
  /** Every leaf admits another group. */
  regrouped?: boolean;
}

const LEAVES = 20;

/** A leaf of every file that is not flat. Its capacity is 5. */
export const A_LEAF = "root.dept0.team0";

export function generated(queues: number, { flat, resized, regrouped }: Shape = {}): string {
  const values: Record<string, string | number> = {
    // With the default, the leaves of the largest file would take no application.
    "maximum-applications": 1_000_000,
    "root.acl_submit_applications": " ",
    "root.acl_administer_queue": " ops",
  };
  const addChildren = (parent: string, names: string[]): void => {
    values[`${parent}.queues`] = names.join(",");
    for (const name of names) {
      const path = `${parent}.${name}`;
      values[`${path}.capacity`] = 100 / names.length;
      values[`${path}.maximum-capacity`] = resized && name === "team0" ? 80 : 90;
      values[`${path}.state`] = "RUNNING";
      values[`${path}.acl_submit_applications`] =
        `${name}-bot ${name}${regrouped && name.startsWith("team") ? "-new" : ""}`;
      values[`${path}.acl_administer_queue`] = ` ${name}-leads`;
    }
  };
  const named = (stem: string, length: number, first = 0) => Array.from({ length }, (_, n) => `${stem}${first + n}`);
  const parents = flat ? [] : named("dept", queues / LEAVES);
  addChildren("root", flat ? named("team", queues) : parents);
  parents.forEach((parent, n) => addChildren(`root.${parent}`, named("team", LEAVES, n * LEAVES)));
  return properties(values);
}

/** The same as YuniKorn's queues.yaml. */
export function generatedYaml(queues: number, { resized, regrouped }: Shape = {}): string {
  const queue = (name: string, indent: string): string =>
    [
      `- name: ${name}`,
      `  submitacl: ${name}-bot ${name}${regrouped && name.startsWith("team") ? "-new" : ""}`,
      `  adminacl: " ${name}-leads"`,
      "  resources:",
      `    guaranteed: {memory: ${name.startsWith("team") ? 1 : LEAVES}Gi}`,
      `    max: {memory: ${resized && name === "team0" ? 80 : 100}Gi, vcore: 50}`,
    ]
      .map((line) => `${indent}${line}\n`)
      .join("");
  let text = "partitions:\n- name: default\n  queues:\n  - name: root\n    queues:\n";
  for (let n = 0; n < queues; n++) {
    if (n % LEAVES === 0) text += `${queue(`dept${n / LEAVES}`, "    ")}      queues:\n`;
    text += queue(`team${n}`, "      ");
  }
  return text;
}
