/** A stand-in for YuniKorn, which no registry serves. Its replies are those recorded from release 1.9. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

export const recorded = (name: string): string =>
  readFileSync(join(import.meta.dirname, "yunikorn-replies", name), "utf8");

/** The keys of the two ConfigMaps, merged. */
export type Stored = Record<string, string>;

export class YuniKorn {
  url = "";
  /** The queues that it runs. */
  running = "";
  /** A reload of these queues fails, which the real one only logs. */
  refuses: (queues: string) => boolean = () => false;

  private readonly server = createServer((request, response) => {
    void this.reply(request.url ?? "").then(
      (body) => response.writeHead(body ? 200 : 404, { "Content-Type": "application/json" }).end(body),
      () => response.writeHead(500).end(),
    );
  });

  constructor(private readonly stored: () => Stored | Promise<Stored>) {}

  async start(): Promise<void> {
    await new Promise<void>((resolve) => this.server.listen(0, "127.0.0.1", resolve));
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async reply(path: string): Promise<string | undefined> {
    if (path === "/ws/v1/config") return this.config();
    if (path === "/ws/v1/validate-conf") return '{"allowed":true}';
    if (path === "/ws/v1/partitions") return recorded("partitions.json");
    if (path === "/ws/v1/partition/default/queues") return recorded("partition-queues.json");
    return path === "/ws/v1/partition/default/placementrules" ? recorded("placementrules.json") : undefined;
  }

  /** Reloads first, as the real one's watch would have. */
  private async config(): Promise<string> {
    const { "queues.yaml": queues = "", ...Extra } = await this.stored();
    if (!this.refuses(queues)) this.running = queues;
    const Checksum = createHash("sha256").update(this.running).digest("hex").toUpperCase();
    return JSON.stringify({ ...(JSON.parse(recorded("config.json")) as object), Checksum, Extra });
  }
}
