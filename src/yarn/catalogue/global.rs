//! The scheduler's properties that belong to no queue.

use super::spec::Scope::Global;
use super::spec::{Group, Inheritance};
use crate::model::{Hadoop, Input, Tab};

const NO_LIMIT: &str = "2147483647";
const ASYNCHRONOUS: &str = "schedule-asynchronously.enable";
const UNDERUSED: &str = "ordering-policy.priority-utilization.underutilized-preemption.enabled";
const CALCULATORS: &[&str] = &[
    "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator",
    "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
];

pub const GROUPS: &[Group] =
    &[RESOURCES, LIMITS, USERS, PLACEMENT, CREATION, LOCALITY, ASSIGNMENT, NODES, PREEMPTION, OPERATION];

const RESOURCES: Group = Group {
    title: "Resources",
    tab: Some(Tab::Settings),
    specs: &[
        Global
            .spec("resource-calculator", "Resource calculator", Input::Class(CALCULATORS))
            .or(CALCULATORS[0])
            .at_start()
            .means(
                "The default calculator counts memory alone; the dominant one counts virtual cores and other resources \
             too.",
            ),
        Global.flag("legacy-queue-mode.enabled", "Legacy queue mode", true).since("3.4").at_start().means(
            "When off, siblings may mix percentages, weights and amounts, even by resource, and nothing has to add \
             up.",
        ),
    ],
};

const LIMITS: Group = Group {
    title: "Limits",
    tab: Some(Tab::Settings),
    specs: &[
        Global
            .integer("maximum-applications", "Maximum applications", "10000")
            .means("Running and pending applications in the whole cluster; each leaf gets a part by its guarantee."),
        Global
            .integer("global-queue-max-application", "Maximum applications in a leaf", "-1")
            .since("2.9")
            .means("When above 0, every leaf gets this limit in place of its part of the cluster's."),
        Global
            .integer("max-parallel-apps", "Maximum running applications in a queue", NO_LIMIT)
            .since("3.3.1")
            .means("For each queue that sets none: applications past this number wait."),
        Global
            .number("maximum-am-resource-percent", "Application master share", "0.1")
            .unit("fraction")
            .means("For each leaf that sets none: the part that application masters may hold, where 0.1 is 10%."),
        Global
            .number("minimum-user-limit-percent", "Minimum user share", "100")
            .unit("%")
            .since("3.4")
            .means("For each leaf that sets none: the percentage below which no competing user is held."),
        Global.number("user-limit-factor", "User limit factor", "1").unit("× capacity").since("3.4").means(
            "For each leaf that sets none: the multiple of its guarantee that one user may hold, or -1 for no \
             limit.",
        ),
    ],
};

const USERS: Group = Group {
    title: "Running applications of a user",
    tab: Some(Tab::Settings),
    specs: &[
        Global
            .integer("user.max-parallel-apps", "Any user", NO_LIMIT)
            .since("3.3.1")
            .means("How many applications one user may run at once across all queues; more wait."),
        Global
            .integer("user.<name>.max-parallel-apps", "User", NO_LIMIT)
            .inherits(Inheritance::Global("user.max-parallel-apps"))
            .since("3.3.1")
            .means("How many applications this user may run at once across all queues."),
    ],
};

const PLACEMENT: Group = Group {
    title: "Placement",
    tab: Some(Tab::Settings),
    specs: &[
        Global.spec("queue-mappings", "Queue mappings", Input::LongText).since("2.6").means(
            "Rules such as u:ann:etl or g:ops:root.ops, of which the first that matches picks an application's \
             queue.",
        ),
        Global
            .flag("queue-mappings-override.enable", "Rules override the requested queue", false)
            .since("2.6")
            .means("Applies the rules even to an application that asked for a queue."),
        Global
            .spec("mapping-rule-format", "Rule format", Input::Choice(&["legacy", "json"]))
            .or("legacy")
            .since("3.4")
            .means("Whether the queue mappings or the JSON rules are in force; the others are ignored."),
        Global
            .spec("mapping-rule-json", "JSON rules", Input::LongText)
            .since("3.4")
            .means("The placement rules as a JSON document, which wins over the file."),
        Global
            .spec("mapping-rule-json-file", "JSON rules file", Input::Text)
            .since("3.4")
            .means("The path, on the ResourceManager's host, of a file with the JSON rules."),
        Global
            .spec("workflow-priority-mappings", "Workflow priorities", Input::LongText)
            .since("2.10")
            .means("Entries of the form workflow:queue:priority that give a workflow's applications their priority."),
        Global
            .flag("workflow-priority-mappings-override.enable", "Workflows override the requested priority", false)
            .since("2.10")
            .means("Applies a workflow's priority even to an application that asked for one."),
    ],
};

const CREATION: Group = Group {
    title: "Auto-created queues",
    tab: Some(Tab::Settings),
    specs: &[
        Global
            .integer("auto-queue-creation-v2.maximum-queue-depth", "Maximum depth", "2")
            .unit("levels")
            .since("3.4")
            .means("For each parent that sets none: how many levels may be created beneath it."),
        Global
            .integer("auto-queue-creation-v2.queue-expiration-time", "Idle time before removal", "300")
            .unit("seconds")
            .since("3.4")
            .means("How long a created queue stays without applications before it may be removed."),
    ],
};

const LOCALITY: Group = Group {
    title: "Locality",
    tab: Some(Tab::Settings),
    specs: &[
        Global.integer("node-locality-delay", "Wait for the node", "40").unit("offers").means(
            "How many offers a request passes up for its preferred node before it takes that node's rack; -1 turns \
             waiting off.",
        ),
        Global.integer("rack-locality-additional-delay", "Wait for the rack", "-1").unit("offers").since("2.9").means(
            "How many more offers it passes up before it takes any node; -1 works that out from the request and the \
             cluster's size.",
        ),
        Global
            .flag("rack-locality-full-reset", "Wait afresh after a rack match", true)
            .since("2.8")
            .means("Starts the count of offers again whenever a container lands on the preferred rack."),
    ],
};

const ASSIGNMENT: Group = Group {
    title: "Assigning containers",
    tab: Some(Tab::Settings),
    specs: &[
        Global
            .flag("per-node-heartbeat.multiple-assignments-enabled", "Several for each heartbeat", true)
            .since("3.1 or earlier")
            .at_start_before(Hadoop::V3_2)
            .means("Lets one heartbeat of a node start more than one container; 3.1 reads it only at a start."),
        Global
            .integer("per-node-heartbeat.maximum-container-assignments", "Most for each heartbeat", "100")
            .with("per-node-heartbeat.multiple-assignments-enabled")
            .since("3.1 or earlier")
            .at_start_before(Hadoop::V3_2)
            .means("The most containers that one heartbeat starts, or -1 for no limit; 3.1 reads it only at a start."),
        Global
            .integer("per-node-heartbeat.maximum-offswitch-assignments", "Most off-rack for each heartbeat", "1")
            .since("2.8")
            .means(
                "The most containers that one heartbeat starts away from their preferred racks; it is never below 1.",
            ),
        Global
            .flag("reservations-continue-look-all-nodes", "Keep looking while reserved", true)
            .since("2.6")
            .means("Lets an application at its limit trade space that it holds on a full node for room on another."),
        Global
            .flag("skip-allocate-on-nodes-with-reserved-containers", "Skip nodes with held space", false)
            .since("3.4")
            .means("With multi-node placement, passes over nodes that are holding space for a waiting container."),
        Global
            .flag(ASYNCHRONOUS, "Schedule asynchronously", false)
            .or_from(Hadoop::V3_5, "true")
            .since("2.4")
            .at_start()
            .means("Assigns containers in threads of their own, without waiting for heartbeats."),
        Global
            .integer("schedule-asynchronously.maximum-threads", "Scheduling threads", "1")
            .with(ASYNCHRONOUS)
            .since("2.9")
            .at_start()
            .means("How many threads look for assignments."),
        Global
            .integer("schedule-asynchronously.maximum-pending-backlogs", "Largest backlog", "100")
            .with(ASYNCHRONOUS)
            .since("3.1 or earlier")
            .at_start()
            .means("The threads pause while this many proposed assignments wait to be committed."),
        Global
            .integer("schedule-asynchronously.scheduling-interval-ms", "Pause between rounds", "5")
            .unit("ms")
            .with(ASYNCHRONOUS)
            .since("3.1 or earlier")
            .at_start()
            .means("How long a thread sleeps after each pass over the nodes."),
    ],
};

const NODES: Group = Group {
 title: "Multi-node placement",
 tab: Some(Tab::Settings),
 specs: &[
Global.flag("multi-node-placement-enabled", "Compare several nodes", false).since("3.2").at_start().means("Picks the best of many nodes for a container, not just the one that reported in."),
Global.spec("multi-node-sorting.policy.names", "Policies", Input::List).since("3.2").at_start().means("The names of the policies that rank nodes, each of which needs a class."),
Global.spec("multi-node-sorting.policy", "Default policy", Input::Text).since("3.2").means("The policy of each queue that names none."),
Global.spec("multi-node-sorting.policy.<name>.class", "Class of", Input::Class(&["org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy"])).since("3.2").at_start().means("The class that ranks nodes for this policy."),
Global.integer("multi-node-sorting.policy.<name>.sorting-interval.ms", "Sorting interval of", "1000").unit("ms").since("3.2").at_start().means("How often this policy ranks the nodes again."),
],
};

const PREEMPTION: Group = Group {
    title: "Preemption",
    tab: Some(Tab::Settings),
    specs: &[
        Global
            .flag("lazy-preemption-enabled", "Kill only when needed", false)
            .since("2.8")
            .means("Marks containers for preemption, and kills them only when another one can take the space."),
        Global.flag(UNDERUSED, "Preempt for queue priority", false).since("2.9").means(
            "Lets a queue of higher priority that is below its guarantee take containers from lower ones, to fit a \
             large container.",
        ),
        Global
            .integer(
                "ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms",
                "Wait before that",
                "60000",
            )
            .unit("ms")
            .with(UNDERUSED)
            .since("2.9")
            .means("How long the large container waits for room before others are killed for it."),
        Global
            .flag(
                "ordering-policy.priority-utilization.underutilized-preemption.allow-move-reservation",
                "Try other nodes",
                false,
            )
            .with(UNDERUSED)
            .since("2.9")
            .means("Lets the waiting container move to a node where less has to be killed."),
    ],
};

const OPERATION: Group = Group {
    title: "Operation",
    tab: Some(Tab::Settings),
    specs: &[
        Global
            .flag("user-metrics.enable", "Metrics for each user", false)
            .at_start()
            .means("Publishes each queue's metrics by user as well."),
        Global.flag("application.fail-fast", "Stop if an application's queue is gone", false).since("3.1.1").means(
            "On recovery, the ResourceManager exits rather than kill an application whose queue no longer exists.",
        ),
        Global
            .integer("queue.auto.refresh.monitoring-interval", "Check the file every", "5000")
            .unit("ms")
            .since("3.4")
            .at_start()
            .means(
                "How often the auto-refresh policy, if it is among the scheduler monitors, looks for a changed file.",
            ),
    ],
};
