/** Reads the reply of a ResourceManager's `/scheduler`. */

export interface LiveQueue {
  state: "RUNNING" | "DRAINING" | "STOPPED";
  /** Percent of the parent. */
  capacity: number;
  maximum: number;
  /** Undefined where no weight is set, and always before Hadoop 3.4. */
  weight: number | undefined;
  /** The queue's own ACLs in Hadoop's spelling: `user` reads `user `, and one unset below root reads as one space. */
  submitAcl: string | undefined;
  administerAcl: string | undefined;
  applications: number;
  /** Percent of the parent, by node label. */
  labelCapacities: Record<string, number>;
}

export interface QueueInfo {
  queueName: string;
  state?: LiveQueue["state"];
  capacity: number;
  maxCapacity: number;
  weight?: number;
  numApplications?: number;
  capacities?: { queueCapacitiesByPartition: { partitionName: string; capacity: number }[] };
  queueAcls?: { queueAcl: { accessType: string; accessControlList: string }[] };
  queues?: { queue?: QueueInfo | QueueInfo[] };
}

/** `info` and every queue below it, by full path. */
export function queuesByPath(info: QueueInfo, path = info.queueName): Record<string, LiveQueue> {
  const acl = (type: string) => info.queueAcls?.queueAcl.find((entry) => entry.accessType === type)?.accessControlList;
  const queues: Record<string, LiveQueue> = {
    [path]: {
      state: info.state ?? "RUNNING", // Root reports none.
      capacity: withoutFloatNoise(info.capacity),
      maximum: withoutFloatNoise(info.maxCapacity),
      weight: info.weight !== undefined && info.weight >= 0 ? withoutFloatNoise(info.weight) : undefined,
      submitAcl: acl("SUBMIT_APP"),
      administerAcl: acl("ADMINISTER_QUEUE"),
      applications: info.numApplications ?? 0,
      labelCapacities: Object.fromEntries(
        (info.capacities?.queueCapacitiesByPartition ?? [])
          .filter(({ partitionName }) => partitionName)
          .map(({ partitionName, capacity }) => [partitionName, withoutFloatNoise(capacity)]),
      ),
    },
  };
  for (const child of [info.queues?.queue ?? []].flat()) {
    Object.assign(queues, queuesByPath(child, `${path}.${child.queueName}`));
  }
  return queues;
}

/** Hadoop reports 30 as 30.000002. */
function withoutFloatNoise(value: number): number {
  return Math.round(value * 1000) / 1000;
}
