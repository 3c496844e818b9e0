//! Every setting other than capacities: values that admins write, and mistakes that they make.

use super::{Generator, Queue};
use crate::model::Edit;
use crate::yarn::{Config, PREFIX};

/// A property, how often in a hundred it is set, sound values and doubtful ones. Bars separate the values.
type Setting = (&'static str, u32, &'static str, &'static str);

const WHOLE: &str = "10.0|1e3|ten| 5 |0x10|-1|0|3000000000|5,000|${limit}|${env.LIMIT:-7}";
const DECIMAL: &str = "10%|0,5|.5|2f|-1|0|150|high|NaN";

#[rustfmt::skip]
const GLOBAL: &[Setting] = &[
    ("maximum-applications", 50, "10000|5000|300", WHOLE),
    ("maximum-am-resource-percent", 50, "0.1|0.25|1", DECIMAL),
    ("resource-calculator", 45,
        "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator|\
         org.apache.hadoop.yarn.util.resource.DominantResourceCalculator\n  |\
         org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator",
        "DominantResourceCalculator|java.lang.String|org.apache.hadoop.yarn.util.DominantResourceCalculator"),
    ("node-locality-delay", 30, "40|-1", WHOLE),
    ("rack-locality-additional-delay", 10, "-1|20", WHOLE),
    ("global-queue-max-application", 6, "200|20000|-1", WHOLE),
    ("max-parallel-apps", 5, "100", WHOLE),
    ("user.max-parallel-apps", 3, "20", WHOLE),
    ("minimum-user-limit-percent", 4, "25|50", DECIMAL),
    ("user-limit-factor", 4, "2|-1", DECIMAL),
    ("per-node-heartbeat.maximum-offswitch-assignments", 10, "1|4", WHOLE),
    ("per-node-heartbeat.maximum-container-assignments", 4, "50", WHOLE),
    ("schedule-asynchronously.enable", 10, "false|true", "yes"),
    ("schedule-asynchronously.maximum-threads", 4, "1|2", "2.0|two"),
    ("schedule-asynchronously.maximum-pending-backlogs", 2, "50", WHOLE),
    ("schedule-asynchronously.scheduling-interval-ms", 4, "10", "10ms|5.0"),
    ("auto-queue-creation-v2.maximum-queue-depth", 2, "1|3", WHOLE),
    ("workflow-priority-mappings", 4, "nightly:root.etl:3|a:root.x:1, b:root.y:2", "nightly:3|a:root.x:high|a:b:1:2|a::b:1"),
    ("multi-node-sorting.policy.names", 2, "default", "usage"),
    ("multi-node-sorting.policy", 0, "", "default|usage"),
    ("queue-mappings-override.enable", 10, "false|true", "no"),
];

#[rustfmt::skip]
const ANY_QUEUE: &[Setting] = &[
    ("acl_submit_applications", 20, "*| |ana,ben| staff|ana ops", "ana, ben"),
    ("acl_administer_queue", 15, "*| | ops", "yarn ops,admins"),
    ("max-parallel-apps", 4, "10|200", WHOLE),
    ("priority", 6, "0|1|10", WHOLE),
    ("maximum-allocation-mb", 4, "2048|4096|8192|-1", "8193|16384|65536|4G|0"),
    ("maximum-allocation-vcores", 3, "1|2|4", "5|16|32|2.0"),
    ("maximum-allocation", 2, "memory-mb=4096,vcores=2|memory=8G, vcores=4",
        "memory=4096,vcores=2|memory-mb=4Gi|[memory=4G]|memory-mb=32G,vcores=1|vcores=2|memory-mb=1024,yarn.io/gpu=1"),
    ("maximum-application-lifetime", 5, "-1|0|86400|7200", "60|1h|3600.0"),
    ("default-application-lifetime", 4, "-1|3600|0", "100000|1h"),
    ("disable_preemption", 5, "true|false", "yes"),
    ("user-settings.ana.weight", 3, "0.5|1|1.0", "2|1.5|5|-1|heavy"),
    ("user-settings.j.doe.weight", 1, "0.5", "3|x"),
    ("state", 0, "", "STOPPED|STOPPED|RUNNING|stopped|DRAINING|RUNNING |paused"),
    ("capacity", 0, "",
        "0|10|50|100|101|-5|50%|12,5| 25 |2w|2W|1w |20000w|-1w|1e1|[memory=4096,vcores=2]|[memory=4GB,vcores=2]|\
         [memory=1.5Gi]|[vcores=4]|[memory=50%,vcores=50%]|[memory=1w,vcores=1w]|[memory= 4096]|[memory=900000,vcores=1]|\
         [memory=4096,vcores=900]|[memory=4096,gpu=1]"),
    ("maximum-capacity", 0, "",
        "0|5|30|150|-2|80%|2w|[memory=2048,vcores=1]|[memory=9000000,vcores=2]|[memory=2w,vcores=2w]|[memory=2048,vcores=900]"),
    ("accessible-node-labels", 0, "", "*| |gpu|gpu,ssd|ssd, tape"),
    ("accessible-node-labels.gpu.capacity", 0, "", "0|50|100|-1|1w|[memory=4096,vcores=1]"),
    ("accessible-node-labels.gpu.maximum-capacity", 0, "", "100|10|-1|2w|[memory=4096,vcores=1]"),
    ("accessible-node-labels.ssd.maximum-am-resource-percent", 0, "", "0.5|50%"),
    ("accessible-node-labels.gpu", 0, "", "50"),
    ("default-node-label-expression", 0, "", "gpu|ssd| |gpu && ssd"),
    ("ordering-policy", 0, "", "fifo|fair|FAIR|drf|utilization|priority-utilization| fair |java.lang.String"),
    ("reservable", 0, "", "true"),
    ("auto-create-child-queue.enabled", 0, "", "true"),
    ("auto-queue-creation-v2.enabled", 0, "", "true"),
];

#[rustfmt::skip]
const LEAF: &[Setting] = &[
    ("user-limit-factor", 35, "1|2|1.5|10|-1", DECIMAL),
    ("minimum-user-limit-percent", 20, "100|50|25|10", "12.5|25%|0|200"),
    ("maximum-applications", 8, "50|1000|-1", WHOLE),
    ("maximum-am-resource-percent", 12, "0.2|0.5|1.0", DECIMAL),
    ("ordering-policy", 20, "fifo|fair|fair|fifo-with-partitions", "Fair"),
    ("default-application-priority", 3, "0|2", WHOLE),
    ("state", 12, "RUNNING|RUNNING|STOPPED", "running"),
    ("acl_application_max_priority", 4, "*|[user=ana group=ops max_priority=5 default_priority=2]",
        "[user=ana]|[max_priority=3]|[user=ana max_priority=high]|[users=ana max_priority=3]|[group=ops MAX_PRIORITY=3] x"),
];

const PARENT: &[Setting] = &[
    ("ordering-policy", 8, "utilization|priority-utilization", "fifo"),
    ("allow-zero-capacity-sum", 4, "true", "true"),
    ("state", 4, "RUNNING", "STOPPED"),
];

#[rustfmt::skip]
const LEGACY_CREATION: &[Setting] = &[
    ("leaf-queue-template.capacity", 80, "10|25|50|100", "101|10%|1w|[memory=2048,vcores=1]"),
    ("leaf-queue-template.maximum-capacity", 40, "100", "5|100%"),
    ("leaf-queue-template.user-limit-factor", 30, "1|3", DECIMAL),
    ("leaf-queue-template.ordering-policy", 15, "fair", "Fair"),
    ("leaf-queue-template.accessible-node-labels.gpu.capacity", 0, "", "50"),
    ("auto-create-child-queue.max-queues", 15, "100", "many"),
    ("auto-create-child-queue.fail-on-exceeding-parent-capacity", 15, "true|false", "true"),
    ("auto-create-child-queue.management-policy", 0, "", "GuaranteedOrZeroCapacityOverTimePolicy"),
];

const V2_CREATION: &[Setting] = &[
    ("auto-queue-creation-v2.template.capacity", 30, "1w|2w", "50|2W|[memory=2048,vcores=1]"),
    ("auto-queue-creation-v2.leaf-template.maximum-applications", 20, "100", "1e2"),
    ("auto-queue-creation-v2.leaf-template.ordering-policy", 15, "fair", "utilization"),
    ("auto-queue-creation-v2.parent-template.capacity", 10, "3w", "30"),
    ("auto-queue-creation-v2.max-queues", 15, "100", "many"),
    ("auto-queue-creation-v2.maximum-queue-depth", 10, "1|2", "two"),
];

impl Generator {
    pub(super) fn write_settings(&mut self, root: &Queue) {
        self.write_some("", GLOBAL);
        let mut mappings = Vec::new();
        self.write_queue(root, &mut mappings);
        if !mappings.is_empty() {
            self.set("", "queue-mappings", mappings.join(","));
        }
    }

    fn write_queue(&mut self, queue: &Queue, mappings: &mut Vec<String>) {
        let path = &queue.path;
        self.write_some(path, ANY_QUEUE);
        if self.chance(10) && self.may_use_new_features() {
            self.set(path, "auto-queue-creation-v2.enabled", true);
            self.write_some(path, V2_CREATION);
        } else if !queue.children.is_empty() {
            self.write_some(path, PARENT);
        } else if self.chance(6) {
            self.set(path, "auto-create-child-queue.enabled", true);
            self.write_some(path, LEGACY_CREATION);
            mappings.push(format!("u:%user:{}.%user", self.as_usual(path)));
        } else if self.chance(2) {
            self.set(path, "reservable", true);
        } else {
            self.write_some(path, LEAF);
            if self.chance(6) {
                let target = if self.chance(30) { queue.name() } else { path };
                mappings.push(format!("{}:{target}", self.pick(&["u:cem", "g:ops"])));
            }
        }
        for child in &queue.children {
            self.write_queue(child, mappings);
        }
    }

    fn write_some(&mut self, path: &str, settings: &[Setting]) {
        for &(field, often, sound, _) in settings {
            if self.chance(often) {
                let value = self.one_of(sound);
                self.set(path, field, value);
            }
        }
    }

    fn one_of(&mut self, values: &'static str) -> &'static str {
        self.pick(&values.split('|').collect::<Vec<_>>())
    }

    pub(super) fn with_mistakes(&mut self, config: Config) -> Config {
        let edits: Vec<Edit> = (0..self.pick(&[1, 1, 1, 2, 3])).map(|_| self.doubtful_edit(&config)).collect();
        config.edit(&edits, None).unwrap_or(config)
    }

    fn doubtful_edit(&mut self, config: &Config) -> Edit {
        use crate::yarn::QueueKind::{AutoCreating, Leaf, LegacyAutoCreating};
        let id = self.rng.usize(config.tree.ids());
        let path = &config.tree[id].path;
        let own = match config.kind(id) {
            Leaf => LEAF,
            LegacyAutoCreating => LEGACY_CREATION,
            AutoCreating => V2_CREATION,
            _ => PARENT,
        };
        let (field, _, _, doubtful) = match self.rng.u32(..100) {
            ..15 => {
                let (field, _, _, doubtful) = self.pick(GLOBAL);
                return Edit::set([PREFIX, field].concat(), self.one_of(doubtful));
            }
            15..23 => return Edit::unset(self.pick(&config.document.values().map(|(key, _)| key).collect::<Vec<_>>())),
            23..28 => {
                let list = config.field(id, "queues").unwrap_or_default();
                let more = self.pick(&[list.split(',').next().unwrap_or_default(), "extra", " ", ""]);
                return Edit::set(Config::key(path, "queues"), format!("{list},{more}"));
            }
            28..48 => self
                .pick(&ANY_QUEUE.iter().copied().filter(|setting| setting.0.ends_with("capacity")).collect::<Vec<_>>()),
            48..68 => self.pick(own),
            _ => self.pick(ANY_QUEUE),
        };
        Edit::set(Config::key(path, field), self.one_of(doubtful))
    }

    /// A sound value for one of a queue's settings.
    pub(super) fn ordinary_edit(&mut self, path: &str) -> Edit {
        let settings: Vec<Setting> = ANY_QUEUE.iter().copied().filter(|setting| setting.1 > 0).collect();
        let (field, _, sound, _) = self.pick(&settings);
        Edit::set(Config::key(path, field), self.one_of(sound))
    }
}
