import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Program } from "./processes";
import { defaultHadoop, hadoopScript } from "./settings";

const LAUNCHER = join(import.meta.dirname, "ReusableResourceManager.java");

/**
 * One Java process that gives test after test a new ResourceManager, with no queue, node or application of the last.
 * Its class path is fixed, so those tests get the same directory, emptied. A process that has ended is replaced.
 */
export class SharedJvm {
  private readonly root = mkdtempSync(join(tmpdir(), "queuewright-shared-"));
  private readonly scratch = join(this.root, "test");
  private program: Program | undefined;
  private isLent = false;
  private isServing = false;

  /** Gives the directory, or undefined while another cluster has it. */
  borrow(): string | undefined {
    if (this.isLent) return undefined;
    this.isLent = true;
    mkdirSync(this.scratch);
    return this.scratch;
  }

  /** Starts a ResourceManager on the borrowed directory's `dir`. The program's output starts afresh. */
  async start(dir: string): Promise<Program> {
    const args = [defaultHadoop, "rm", dir, LAUNCHER];
    if (!this.program?.isRunning) this.program = new Program(hadoopScript, args, {}, undefined, { takesLines: true });
    const program = this.program;
    program.stdout = program.output = "";
    program.tell("start");
    this.isServing = true;
    await program.ready(() => Promise.resolve(program.stdout.includes("started")));
    return program;
  }

  /** Stops the ResourceManager. The borrower removes the directory. */
  giveBack(): void {
    // A test may have left it frozen.
    this.program?.signal("SIGCONT");
    if (this.isServing) this.program?.tell("stop");
    this.isLent = this.isServing = false;
  }

  async remove(): Promise<void> {
    await this.program?.stop("SIGKILL");
    rmSync(this.root, { recursive: true, force: true });
  }
}
