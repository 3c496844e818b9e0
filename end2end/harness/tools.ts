import { join } from "node:path";
import { outputOf } from "./processes";
import { checkout } from "./settings";

/** The tool's path. The first call installs it. */
export function checkTool(name: "schemathesis" | "actionlint" | "docker-compose"): Promise<string> {
  return outputOf(join(checkout, "scripts/check-tools"), [name], { limitMs: 600_000 });
}
