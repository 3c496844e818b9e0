/** Gives a ResourceManager resources with no NodeManager, by the one Hadoop RPC with which a node joins. */
import { randomBytes } from "node:crypto";
import { connect } from "node:net";

const PROTOCOL = "org.apache.hadoop.yarn.server.api.ResourceTrackerPB";
const GREETING = Buffer.from("hrpc\x09\x00\x00", "latin1");

export interface Node {
  /** Tells the nodes of one ResourceManager apart. */
  port: number;
  memory: number;
  vcores: number;
  version: string;
}

/** Resolves when the ResourceManager has answered. Whether it took the node shows in its metrics. */
export function registerNode(trackerPort: number, node: Node): Promise<void> {
  const clientId = randomBytes(16);
  const header = (call: number, retries: number) =>
    message({ 1: 2, 2: 0, 3: zigzag(call), 4: clientId, 5: zigzag(retries) });
  const context = frame(header(-3, -1), message({ 2: message({ 1: "node" }), 3: PROTOCOL }));
  const call = frame(
    header(0, 0),
    message({ 1: "registerNodeManager", 2: PROTOCOL, 3: 1 }),
    message({
      1: message({ 1: "127.0.0.1", 2: node.port }),
      3: node.port,
      4: message({ 1: node.memory, 2: node.vcores }),
      5: node.version,
    }),
  );
  return new Promise((resolve, reject) => {
    const socket = connect(trackerPort, "127.0.0.1");
    socket.setTimeout(30_000, () => socket.destroy(new Error("registerNodeManager got no answer")));
    socket.on("error", reject);
    socket.on("close", () => resolve());
    socket.once("data", () => socket.end());
    socket.write(Buffer.concat([GREETING, context, call]));
  });
}

/** A protobuf message from its fields by number. */
function message(fields: Record<number, number | string | Buffer>): Buffer {
  return Buffer.concat(
    Object.entries(fields).flatMap(([number, value]) =>
      typeof value === "number"
        ? [varint(Number(number) * 8), varint(value)]
        : [varint(Number(number) * 8 + 2), withLength(Buffer.from(value))],
    ),
  );
}

function frame(...messages: Buffer[]): Buffer {
  const body = Buffer.concat(messages.map(withLength));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length);
  return Buffer.concat([length, body]);
}

function withLength(bytes: Buffer): Buffer {
  return Buffer.concat([varint(bytes.length), bytes]);
}

function varint(value: number): Buffer {
  if (value < 128) return Buffer.of(value);
  return Buffer.concat([Buffer.of((value % 128) + 128), varint(Math.floor(value / 128))]);
}

function zigzag(value: number): number {
  return value < 0 ? -2 * value - 1 : 2 * value;
}
