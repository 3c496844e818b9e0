import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { ResourceManager } from "./resource-manager";

/** What happens around one refresh of the queues. */
export interface Interference {
  /** Before the ResourceManager gets the call. */
  before?: () => unknown;
  /** Once it has answered, and before the caller hears. */
  after?: () => unknown;
  dropsReply?: boolean;
}

/** Stands between Queuewright and a real ResourceManager's admin port, so that a fault can be timed exactly. */
export class Tap {
  private next: Interference | undefined;
  private readonly server = createServer((caller) => this.relay(caller)).unref();

  private constructor(private readonly rm: ResourceManager) {}

  static async on(rm: ResourceManager): Promise<Tap> {
    const tap = new Tap(rm);
    await once(tap.server.listen(0, "127.0.0.1"), "listening");
    return tap;
  }

  /** A value for `--rm-admin`. */
  get address(): string {
    return `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  atNextRefresh(interference: Interference): void {
    this.next = interference;
  }

  private relay(caller: Socket): void {
    const manager = connect(Number(this.rm.adminAddress.split(":")[1]), "127.0.0.1");
    let interference: Interference | undefined;
    // Bytes keep their order, however long a hook takes.
    let queue = Promise.resolve();
    const inTurn = (work: () => unknown) => void (queue = queue.then(async () => void (await work())));
    caller.on("data", (bytes) =>
      inTurn(async () => {
        if (bytes.includes("refreshQueues")) [interference, this.next] = [this.next, undefined];
        await interference?.before?.();
        manager.write(bytes);
      }),
    );
    manager.on("data", (bytes) =>
      inTurn(async () => {
        const { after, dropsReply } = interference ?? {};
        interference = undefined;
        await after?.();
        if (dropsReply) caller.destroy();
        else caller.write(bytes);
      }),
    );
    caller.on("error", () => manager.destroy()).on("close", () => inTurn(() => manager.end()));
    manager.on("error", () => caller.destroy()).on("close", () => inTurn(() => caller.end()));
  }
}
