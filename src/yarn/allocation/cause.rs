//! Why an application waits.

use serde::{Deserialize, Serialize};

use super::state::{Application, ApplicationId, Scheduler};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    MaxParallelApps,
    QueueAmLimit,
    UserAmLimit,
    UserLimit,
    QueueMaximum,
    NoLabelCapacity,
    NoNodeFits,
    ClusterFull,
    BehindAnother,
}

impl Cause {
    /// Follows "It waits because".
    pub fn clause(self) -> &'static str {
        match self {
            Self::MaxParallelApps => "max-parallel-apps is reached",
            Self::QueueAmLimit => "the queue's application masters are at their limit",
            Self::UserAmLimit => "the user's application masters are at their limit",
            Self::UserLimit => "the user is at the user limit",
            Self::QueueMaximum => "the queue or one of its parents is at its maximum",
            Self::NoLabelCapacity => "the queue has no capacity on the node label",
            Self::NoNodeFits => "no node has room for a container of that size",
            Self::ClusterFull => "the cluster is full",
            Self::BehindAnother => "another application comes first",
        }
    }
}

impl Scheduler<'_> {
    /// The first gate that is closed, in the scheduler's order. `None` if the application asks for nothing.
    pub fn cause(&mut self, id: ApplicationId) -> Option<Cause> {
        let Application { leaf, partition, gate, reserved, .. } = self.applications[id];
        if gate.is_some() {
            return gate;
        }
        let size = self.applications[id].asks[self.applications[id].open_ask()?].size;
        let (user_limit, whole) = (self.user_limit(id), &self.partitions[partition]);
        let parts = || self.lineage(leaf).map(|queue| &queue.partitions[partition]);
        // A maximum of the whole partition is not the queue's fault.
        let capped = || parts().filter(|part| !self.calculator.fits(whole.size, part.slot.maximum));
        let hosts = || self.hosts.iter().filter(|host| host.partition == partition);
        let fits = |small, large| self.calculator.fits(small, large);
        let smallest = self.model.cluster.minimum_allocation;
        let gates = [
            (
                !whole.label.is_empty() && parts().any(|part| !part.is_accessible || part.slot.maximum.is_none()),
                Cause::NoLabelCapacity,
            ),
            (!hosts().any(|host| fits(size, host.size)), Cause::NoNodeFits),
            (!hosts().any(|host| fits(smallest, host.free)), Cause::ClusterFull),
            (capped().any(|part| !self.exceeds(part.slot.maximum, part.used - reserved)), Cause::QueueMaximum),
            (self.exceeds(self.used_by_user(id) - reserved, user_limit), Cause::UserLimit),
            (capped().any(|part| !fits(part.used - reserved + size, part.slot.maximum)), Cause::QueueMaximum),
            (!fits(size, hosts().map(|host| host.free).sum()), Cause::ClusterFull),
            (!hosts().any(|host| fits(size, host.free)), Cause::NoNodeFits),
        ];
        Some(gates.into_iter().find(|(is_closed, _)| *is_closed).map_or(Cause::BehindAnother, |(_, cause)| cause))
    }
}
