/** The time and memory of whole processes. */
import { readFileSync } from "node:fs";
import { outputOf } from "../harness/processes";
import { ADMIN } from "../harness/resource-manager";
import { median } from "./figures";

const env = { HADOOP_USER_NAME: ADMIN, LC_ALL: "C" };

/** The shell reads the clock, since starting a process from Node takes longer than some of these commands. */
export async function millisOf(command: string[]): Promise<number> {
  const script = 'start=$EPOCHREALTIME; "$@" >/dev/null && echo "$start $EPOCHREALTIME"';
  const [start, end] = (await outputOf("bash", ["-c", script, "-", ...command], { env })).split(" ").map(Number);
  return (end - start) * 1000;
}

/** Each command's median. They take turns, so that a slow moment of the machine falls on all alike. */
export async function sideBySide(commands: string[][], rounds: number): Promise<number[]> {
  const samples = commands.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, command] of commands.entries()) samples[index].push(await millisOf(command));
  }
  return samples.map(median);
}

export async function peakBytesOf(command: string[]): Promise<number> {
  const printed = await outputOf("bash", ["-c", '/usr/bin/time -f %M "$@" 2>&1 >/dev/null', "-", ...command], { env });
  return Number(printed.split("\n").at(-1)) * 1024;
}

export interface Cost {
  cpuMillis: number;
  peakBytes: number;
  /** The input was past a stated limit. */
  isRefused: boolean;
}

/** Under a cap of 2 GiB. Any of the three exit statuses is an answer; an abort fails the measurement. */
export async function costOf(command: string[]): Promise<Cost> {
  const script = `ulimit -d 2097152; out=$(mktemp); trap 'rm "$out" "$out.time"' EXIT
    /usr/bin/time -q -o "$out.time" -f '%U %S %M' "$@" >"$out" 2>&1
    [ $? -le 2 ] && echo "$(cat "$out.time") $(head -c 1000 "$out" | grep -c 'the limit of')"`;
  const printed = await outputOf("bash", ["-c", script, "-", ...command], { env });
  const [user, system, kilobytes, refusals] = printed.split(" ").map(Number);
  return { cpuMillis: (user + system) * 1000, peakBytes: kilobytes * 1024, isRefused: refusals > 0 };
}

/** `RssFile` is the part that is mapped from files, mostly the binary itself. */
export function residentBytes(pid: number, part: "VmRSS" | "RssFile" = "VmRSS"): number {
  return Number(new RegExp(`${part}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024;
}
