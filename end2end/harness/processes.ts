import { type ChildProcess, spawn } from "node:child_process";
import { waitFor } from "./wait";

export type Environment = Record<string, string>;

/** One child process, with everything that it prints. */
export class Program {
  stdout = "";
  /** Both streams, in the order in which they came. */
  output = "";
  /** The exit status, or null after a signal or a failure to start. */
  readonly ended: Promise<number | null>;
  private running = true;
  private readonly child: ChildProcess;

  constructor(
    private readonly command: string,
    args: string[],
    env: Environment = {},
    cwd?: string,
    { takesLines = false } = {},
  ) {
    // A developer's own settings could point a test at a real cluster.
    const inherited = Object.entries(process.env).filter(([name]) => !/^(QUEUEWRIGHT_|HADOOP_|KUBE)/.test(name));
    this.child = spawn(command, args, {
      cwd,
      env: { ...Object.fromEntries(inherited), ...env },
      stdio: [takesLines ? "pipe" : "ignore", "pipe", "pipe"],
    });
    // A program that has ended takes no more lines.
    this.child.stdin?.on("error", () => {});
    this.child.stdout?.setEncoding("utf8").on("data", (text: string) => {
      this.stdout += text;
      this.output += text;
    });
    this.child.stderr?.setEncoding("utf8").on("data", (text: string) => (this.output += text));
    this.child.on("error", (error) => (this.output += error.message));
    this.ended = new Promise((resolve) => {
      this.child.on("close", (status) => {
        this.running = false;
        resolve(status !== null && status >= 0 ? status : null);
      });
    });
  }

  /** Waits for `isReady`, which may throw until the program listens. Fails at once if the program ends. */
  async ready(isReady: () => Promise<boolean>): Promise<void> {
    await waitFor(`${this.command} to be ready`, () => {
      if (!this.running) throw new Error(`${this.command} ended before it was ready:\n${this.output.slice(-4000)}`);
      return isReady().catch(() => false);
    });
  }

  get isRunning(): boolean {
    return this.running;
  }

  /** Needs `takesLines`. */
  tell(line: string): void {
    this.child.stdin?.write(`${line}\n`);
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  signal(name: NodeJS.Signals): void {
    this.child.kill(name);
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    this.signal(signal);
    const lastResort = setTimeout(() => this.signal("SIGKILL"), 10_000);
    const status = await this.ended;
    clearTimeout(lastResort);
    return status;
  }
}

export interface Finished {
  status: number | null;
  stdout: string;
  output: string;
}

export interface RunOptions {
  env?: Environment;
  limitMs?: number;
}

/** Runs a command to its end, whatever its exit status. */
export async function run(command: string, args: string[], options: RunOptions = {}): Promise<Finished> {
  const program = new Program(command, args, options.env);
  const limit = setTimeout(() => void program.stop(), options.limitMs ?? 120_000);
  const status = await program.ended;
  clearTimeout(limit);
  return { status, stdout: program.stdout, output: program.output };
}

/** Runs a command that must succeed, and gives its standard output, trimmed. */
export async function outputOf(command: string, args: string[], options: RunOptions = {}): Promise<string> {
  const { status, stdout, output } = await run(command, args, options);
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} gave status ${status}:\n${output.slice(-4000)}`);
  return stdout.trim();
}
