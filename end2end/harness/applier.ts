import { expect } from "@playwright/test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Cluster } from "./cluster";
import { Program } from "./processes";
import { properties } from "./properties";
import { ADMIN } from "./resource-manager";
import { binary } from "./settings";

/** Two queues, of which `a` has this percentage. `padding` is the length of a comment at the start. */
export function split(a: number, padding = 0, more: Record<string, string | number> = {}): string {
  const text = properties({ "root.queues": "a,b", "root.a.capacity": a, "root.b.capacity": 100 - a, ...more });
  return text.replace("<configuration>", `<configuration><!--${"x".repeat(padding)}-->`);
}

/** The ResourceManager refuses this only after it has added a queue, and then refuses the old file too. */
export const REFUSED = { "root.queues": "a,b,added", "root.added.capacity": 0, "queue-mappings": "u:member:missing" };
export const FORCE = ["--force", "The ResourceManager is meant to refuse this."];

export interface Applied {
  status: number | null;
  /** Undefined if it printed none. */
  outcome: string | undefined;
  output: string;
}

/** `queuewright apply` on a cluster's file. */
export class Applier {
  /** The program, after whatever runs it. */
  command = [binary];
  dataDir: string;
  mirror: string | undefined;
  private drafts = 0;

  constructor(readonly cluster: Cluster) {
    this.dataDir = cluster.dataDir;
  }

  begin(text: string, flags: string[] = [], wrapper: string[] = []): Program {
    const draft = join(this.cluster.scratch, `draft-${this.drafts++}.xml`);
    writeFileSync(draft, text);
    const mirror = this.mirror ? ["--mirror", this.mirror] : [];
    return this.run(["apply", draft, "--to", this.cluster.file, "--yes", ...mirror, ...flags], wrapper);
  }

  apply(text: string, flags: string[] = [], wrapper: string[] = []): Promise<Applied> {
    return ended(this.begin(text, flags, wrapper));
  }

  /** The next start. It neither refreshes nor writes for itself, which would hide what it failed to settle. */
  beginAgain(): Program {
    return this.run(["apply", this.cluster.file, "--to", this.cluster.file, "--yes", "--refresh", "none"]);
  }

  async startAgain(): Promise<Applied> {
    const next = await ended(this.beginAgain());
    expect(next.outcome, next.output).toBe("unchanged");
    return next;
  }

  /** Newest first. */
  async history(): Promise<{ author: string; message: string; outcome: string }[]> {
    const program = this.run(["history"]);
    expect(await program.ended, program.output).toBe(0);
    return (JSON.parse(program.stdout) as { revisions: Awaited<ReturnType<Applier["history"]>> }).revisions;
  }

  /** The file, its mirror and the ResourceManager have `text`, and nothing is left lying about. */
  async expectEverywhere(text: string): Promise<void> {
    for (const file of [this.cluster.file, ...(this.mirror ? [this.mirror] : [])]) {
      expect(readFileSync(file, "utf8"), file).toBe(text);
      expect(readdirSync(dirname(file)).filter((name) => name.startsWith("."))).toEqual([]);
    }
    const queues = await this.cluster.rm.queues();
    expect(Object.keys(queues).sort()).toEqual(["root", "root.a", "root.b"]);
    expect(queues["root.a"]).toMatchObject({ state: "RUNNING", capacity: Number(/<value>(\d+)/.exec(text)?.[1]) });
  }

  /** After the apply with this note was killed: starts again, and holds all sides to one story. Gives its outcome. */
  async expectSettled(old: string, draft: string, note: string): Promise<string> {
    await this.startAgain();
    const revisions = await this.history();
    const outcome = revisions.find(({ message }) => message === note)?.outcome ?? "not begun";
    expect(["applied", "refused", "failed", "not begun"], note).toContain(outcome);
    await this.expectEverywhere(outcome === "applied" ? draft : old);
    expect(revisions.filter((revision) => ["running", "unknown", "outside"].includes(revision.outcome))).toEqual([]);
    return outcome;
  }

  private run(args: string[], wrapper: string[] = []): Program {
    const [program = binary, ...words] = [...wrapper, ...this.command];
    const flags = ["--data-dir", this.dataDir, "--format", "json"];
    return new Program(program, [...words, ...args, ...flags], { HADOOP_USER_NAME: ADMIN });
  }
}

export async function ended(program: Program): Promise<Applied> {
  const status = await program.ended;
  const outcome = program.stdout.endsWith("\n") ? (JSON.parse(program.stdout) as Applied).outcome : undefined;
  return { status, outcome, output: program.output };
}
