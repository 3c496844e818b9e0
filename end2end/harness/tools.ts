import { join } from "node:path";
import { outputOf } from "./processes";
import { checkout } from "./settings";

type Tool = "schemathesis" | "ansible-playbook" | "pre-commit" | "actionlint" | "docker-compose";

/** The tool's path. The first call installs it. */
export function checkTool(name: Tool): Promise<string> {
  return outputOf(join(checkout, "scripts/check-tools"), [name], { limitMs: 600_000 });
}
