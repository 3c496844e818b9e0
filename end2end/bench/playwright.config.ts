import { defineConfig } from "@playwright/test";
import shared from "../playwright.config";

const rows = process.env.ROWS?.trim().split(/[\s,]+/);

export default defineConfig({
  ...shared,
  outputDir: "../test-results",
  timeout: 600_000,
  reporter: [["list"], ["./table.ts"]],
  projects: [{ name: "bench", testDir: "." }],
  grep: rows && new RegExp(`@(${rows.join("|")})`),
});
