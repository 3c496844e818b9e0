import { type Environment, outputOf } from "./processes";
import type { Transport } from "./resource-manager";

export interface CurlOptions {
  /** Signs in by SPNEGO with what this gives for a user. */
  ticketsOf?: (user: string) => Promise<Environment>;
  /** Calls by HTTPS, and trusts this file. */
  authority?: string;
}

/** Calls a ResourceManager as `localhost`, by a client that shares no code with ours. */
export function curl({ ticketsOf, authority }: CurlOptions): Transport {
  return async (url, method, user, xml) => {
    const address = url.replace("http://127.0.0.1", `${authority ? "https" : "http"}://localhost`);
    const args = [
      ...["-sS", "--ipv4", "--noproxy", "*", "--max-time", "30", "-X", method, "-w", "%{http_code}"],
      ...["-H", "Accept: application/json", "-H", "Content-Type: application/xml"],
      ...(xml === undefined ? [] : ["--data-binary", xml]),
      ...(authority ? ["--cacert", authority] : []),
      ...(ticketsOf ? ["--negotiate", "-u", ":", address] : [`${address}?user.name=${user}`]),
    ];
    const output = await outputOf("curl", args, { env: await ticketsOf?.(user) });
    return new Response(output.slice(0, -3) || null, { status: Number(output.slice(-3)) });
  };
}
