/** Applies through a running server with no browser, by the calls in app/src/api.rs. */
import { waitFor } from "./wait";

export interface Run {
  id: string;
  steps: { name: string; state: string; output: string[] }[];
  ending: { outcome: string; headline: string; detail: string } | null;
}

/** Applies `text` over the file as it is now, and waits for the end. `force` is a reason to apply despite errors. */
export async function applyThroughServer(url: string, text: string, force?: string): Promise<Run> {
  const { version } = await call<{ version: string }>(url, "snapshot", { version: null });
  const refreshes = ["queues"];
  const confirmed = ["open-to-everyone", "close-last-way-in"];
  const request = { base: version, text, note: "", refreshes, force, confirmed };
  const { id } = await call<Run>(url, "apply", { request });
  return waitFor("the apply to end", async () => {
    const run = await call<Run>(url, "run", { id });
    return run.ending && run;
  });
}

export async function call<T>(url: string, name: string, input: object): Promise<T> {
  const reply = await fetch(`${url}/fn/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json", Origin: url },
    body: JSON.stringify(input),
    signal: AbortSignal.timeout(30_000),
  });
  if (!reply.ok) throw new Error(`/fn/${name} gave status ${reply.status}: ${await reply.text()}`);
  return (await reply.json()) as T;
}
