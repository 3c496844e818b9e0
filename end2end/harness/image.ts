import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { outputOf, Program } from "./processes";
import { binary, checkout } from "./settings";

const NAME = "localhost/queuewright";
const BASE = "localhost/base";

/** deploy/Dockerfile around the binary under test, in storage of its own. Needs root, but no engine or registry. */
export class Image {
  private readonly scratch = mkdtempSync(join(tmpdir(), "queuewright-image-"));
  private readonly storage = [
    "--storage-driver=vfs",
    `--root=${join(this.scratch, "storage")}`,
    `--runroot=${join(this.scratch, "run")}`,
  ];
  private readonly podmanFlags = [...this.storage, "--runtime=runc"];

  async build(): Promise<void> {
    const archive = await outputOf(join(checkout, "scripts/base-image"), [], { limitMs: 900_000 });
    await this.podman("import", archive, BASE);
    const binaryDir = join(this.scratch, "binary");
    mkdirSync(binaryDir);
    copyFileSync(binary, join(binaryDir, "queuewright"));
    // Only Docker's image format has a place for the health check.
    const flags = ["--format=docker", "--isolation=chroot", "--pull-never", `--tag=${NAME}`];
    const inputs = [`--build-arg=BASE_IMAGE=${BASE}`, `--build-context=binary=${binaryDir}`];
    const dockerfile = `--file=${join(checkout, "deploy/Dockerfile")}`;
    await outputOf("buildah", [...this.storage, "bud", ...flags, ...inputs, dockerfile, checkout], {
      limitMs: 300_000,
    });
  }

  async bytes(): Promise<number> {
    return Number(await this.podman("image", "inspect", "--format={{.Size}}", NAME));
  }

  async copyOut(path: string, to: string): Promise<void> {
    await this.podman("cp", `${await this.podman("create", "--pull=never", NAME)}:${path}`, to);
  }

  /** Starts a container, locked down as in deploy/compose.yaml. */
  run(name: string, flags: string[], network: "host" | "none" = "host"): Program {
    const lockedDown = ["--read-only", "--read-only-tmpfs=false", "--cap-drop=ALL", "--security-opt=no-new-privileges"];
    // podman's default limits are higher than a nested machine may grant.
    const host = [`--network=${network}`, "--pull=never", "--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024"];
    return new Program("podman", [
      ...this.podmanFlags,
      "run",
      `--name=${name}`,
      ...lockedDown,
      ...host,
      ...flags,
      NAME,
    ]);
  }

  podman(...args: string[]): Promise<string> {
    return outputOf("podman", [...this.podmanFlags, ...args]);
  }

  async remove(): Promise<void> {
    await this.podman("rm", "--all", "--force", "--volumes");
    rmSync(this.scratch, { recursive: true, force: true });
  }
}
