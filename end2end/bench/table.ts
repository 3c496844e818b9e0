/** Prints every row that was measured as one Markdown table. */
import type { Reporter, TestCase, TestResult } from "@playwright/test/reporter";
import { cpus, loadavg } from "node:os";
import type { Row } from "./figures";

export default class Table implements Reporter {
  private readonly rows: Row[] = [];
  private readonly load = loadavg()[0];

  onTestEnd(test: TestCase, result: TestResult): void {
    const recorded = result.attachments.filter(({ name }) => name === "row");
    this.rows.push(...recorded.map(({ body }) => JSON.parse(String(body)) as Row));
    if (result.status !== "passed") {
      this.rows.push({ work: test.title, measured: "the measurement failed", target: "", holds: false });
    }
  }

  onEnd(): void {
    const lines = this.rows.map(
      (row) => `| ${row.work} | ${row.measured} | ${row.target} | ${row.holds ? "yes" : "**no**"} |`,
    );
    console.log(
      `\nOn ${cpus().length} cores of ${cpus()[0].model}, with a load of ${this.load.toFixed(1)} at the start.\n`,
    );
    console.log(["| Work | Measured | Target | Holds |", "|---|---|---|---|", ...lines].join("\n"));
  }
}
