//! The settings that the model leaves out. Each is named beside the result.

use crate::model::Hadoop;
use crate::yarn::java;
use crate::yarn::scheduler::{Model, Node, global};

const KNOWN_POLICIES: [&str; 5] = ["", "fifo", "fair", "utilization", "priority-utilization"];

/// `leaves` are the queues that the jobs ran in.
pub fn caveats(model: &Model, leaves: &[&Node]) -> Vec<String> {
    let is_on = |key: &str| model.value(key).and_then(|on| java::parse_bool(&on)) == Some(true);
    let of_cluster = [
        (
            is_on("yarn.resourcemanager.scheduler.monitor.enable"),
            "Preemption is on in yarn-site.xml, but it is not simulated. A queue below its guarantee may wait less.",
        ),
        (
            is_on(&global("multi-node-placement-enabled")),
            "Multi-node placement is on, but it is not simulated. Large containers may wait less.",
        ),
        (
            model.hadoop < Hadoop::V3_3,
            "The simulation was compared with Hadoop 3.3, 3.4 and 3.5. An older release may differ.",
        ),
    ];
    let mut caveats: Vec<String> = of_cluster.into_iter().filter(|(is, _)| *is).map(|(_, text)| text.into()).collect();
    let mut of_queues = |is: &dyn Fn(&Node) -> bool, what: &str| {
        let queue = leaves.iter().flat_map(|leaf| model.lineage(leaf)).find(|node| is(node));
        caveats.extend(queue.map(|queue| format!("{} {what}", queue.path)));
    };
    of_queues(
        &|node| !KNOWN_POLICIES.contains(&&*model.ordering_policy(node)),
        "has an ordering-policy that is not simulated. The default policy was used.",
    );
    of_queues(
        &|node| model.is_on(node, "ordering-policy.fair.enable-size-based-weight"),
        "has enable-size-based-weight on, which is not simulated.",
    );
    of_queues(
        &|node| node.maximum_lifetime > 0 || node.default_lifetime.is_some_and(|seconds| seconds > 0),
        "limits the lifetime of applications. The simulation kills no application.",
    );
    caveats
}
