import { setTimeout as sleep } from "node:timers/promises";

/** Asks until `probe` gives something truthy, and returns that. */
export async function waitFor<T>(
  what: string,
  probe: () => Promise<T | false | null | undefined>,
  limitMs = 60_000,
): Promise<T> {
  const deadline = Date.now() + limitMs;
  for (;;) {
    const answer = await probe();
    if (answer) return answer;
    if (Date.now() > deadline) throw new Error(`waited ${limitMs} ms for ${what}`);
    await sleep(100);
  }
}
