import { properties } from "../harness/fixtures";

/** One property to a line. */
export const compact = (values: Record<string, string | number>): string =>
  properties(values).replaceAll(/\n +(<name>|<value>|<\/property>)/g, "$1");

/** Three leaves, two of them under one parent. */
export const SMALL = compact({
  "root.queues": "default,etl",
  "root.default.capacity": 40,
  "root.etl.capacity": 60,
  "root.etl.queues": "batch,streaming",
  "root.etl.batch.capacity": 75,
  "root.etl.streaming.capacity": 25,
});
