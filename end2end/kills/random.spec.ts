/** `make kills`: SIGKILL at seeded moments of accepted and refused applies, and of the starts that settle them. */
import { createHash } from "node:crypto";
import { linkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Applier, FORCE, REFUSED, split } from "../harness/applier";
import { expect, test } from "../harness/fixtures";
import type { Program } from "../harness/processes";

const seed = process.env.SEED ?? "1";
const wanted = Number(process.env.KILLS ?? 200);

let draws = 0;
/** From 0 up to 1. */
const random = (): number => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;

/** Gives whether it was still running. */
async function killWithin(program: Program, millis: number): Promise<boolean> {
  await Promise.race([sleep(random() * millis), program.ended]);
  return (await program.stop("SIGKILL")) === null;
}

test(`${wanted} applies are killed at random, with seed ${seed}`, async ({ startCluster }) => {
  test.setTimeout(120_000 + wanted * 20_000);
  const cluster = await startCluster({ xml: split(50), rm: true });
  const applier = new Applier(cluster);
  applier.mirror = (await startCluster({ xml: split(50) })).file;
  await applier.startAgain();
  const tally: Record<string, number> = {};
  // How long an apply takes follows the machine's load: it grows while kills land, and shrinks when one is too late.
  const span = { accepted: 300, refused: 600 };
  let [kills, killedStarts] = [0, 0];

  for (let round = 0; kills < wanted; round++) {
    const kind = random() < 0.4 ? "refused" : "accepted";
    const link = join(cluster.scratch, "link");
    rmSync(link, { force: true });
    // A second hard link makes it write in place.
    if (random() < 0.5) linkSync(cluster.file, link);
    const [old, note] = [cluster.read(), `round ${round}`];
    const share = old.includes(`>${1 + (round % 49)}<`) ? 50 : 1 + (round % 49);
    const draft = split(share, Math.floor(random() * 20_000), kind === "refused" ? REFUSED : {});

    const apply = applier.begin(draft, ["--message", note, ...(kind === "refused" ? FORCE : [])]);
    const isKilled = await killWithin(apply, span[kind]);
    span[kind] *= isKilled ? 1.02 : 0.85;
    if (isKilled && random() < 0.3 && (await killWithin(applier.beginAgain(), span[kind] / 2))) killedStarts++;

    const outcome = await test.step(note, () => applier.expectSettled(old, draft, note));
    expect(outcome).not.toBe(kind === "refused" ? "applied" : "refused");
    if (!isKilled) continue;
    kills++;
    tally[outcome] = (tally[outcome] ?? 0) + 1;
  }
  console.log(`${kills} applies and ${killedStarts} next starts were killed. Outcomes: ${JSON.stringify(tally)}`);
});
