export const PREFIX = "yarn.scheduler.capacity.";

/** A capacity-scheduler.xml from keys without their prefix, such as `root.queues`. Values stay exactly as given. */
export function properties(values: Record<string, string | number>): string {
  return configuration(Object.fromEntries(Object.entries(values).map(([key, value]) => [PREFIX + key, `${value}`])));
}

/** Any Hadoop configuration file, from full keys. */
export function configuration(values: Record<string, string>): string {
  const elements = Object.entries(values).map(
    ([key, value]) =>
      `  <property>\n    <name>${escapeXml(key)}</name>\n    <value>${escapeXml(value)}</value>\n  </property>\n`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n<configuration>\n${elements.join("")}</configuration>\n`;
}

export function escapeXml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
