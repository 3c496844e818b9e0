/** What a measurement hands to the table. */
import { test } from "@playwright/test";

export interface Row {
  work: string;
  measured: string;
  target: string;
  holds: boolean;
}

export function record(row: Row): Promise<void> {
  return test.info().attach("row", { body: JSON.stringify(row), contentType: "application/json" });
}

export function percentile(values: number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
}

export const median = (values: number[]): number => percentile(values, 50);
export const whole = (value: number): string => Math.round(value).toLocaleString("en");
export const ms = (value: number): string => `${value < 100 ? value.toFixed(1) : whole(value)} ms`;
export const mb = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
export const times = (ratio: number): string => `${ratio.toFixed(1)} times`;
