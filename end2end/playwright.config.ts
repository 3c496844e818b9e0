import { defineConfig } from "@playwright/test";
import type { WorkerOptions } from "./harness/fixtures";
import { chromium } from "./harness/settings";

export default defineConfig<object, WorkerOptions>({
  // A ResourceManager's start keeps two cores busy, so tests side by side would only slow each other.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 15_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: chromium,
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
    },
  },
  projects: [
    { name: "browser", testDir: "tests", use: { sharesJvm: true } },
    { name: "full", testDir: "full" },
    { name: "smoke", testDir: "smoke" },
    { name: "kills", testDir: "kills" },
  ],
});
