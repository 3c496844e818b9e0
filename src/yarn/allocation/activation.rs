//! The gates before an application gets offers: `max-parallel-apps`, and then the limits on masters.

use super::cause::Cause;
use super::state::{Application, ApplicationId, MASTER, Scheduler};
use crate::yarn::capacity::Quantity;
use crate::yarn::scheduler::NodeId;

impl<'m> Scheduler<'m> {
    pub fn add(&mut self, application: Application<'m>) -> ApplicationId {
        let id = self.applications.len();
        self.applications.push(Application { gate: Some(Cause::MaxParallelApps), ..application });
        if !self.let_through(id) {
            self.held.push(id);
        }
        self.ask(id, MASTER, 1);
        id
    }

    /// Ends an application that has given back its containers. Returns the held ones that take its place.
    pub fn remove(&mut self, id: ApplicationId) -> Vec<ApplicationId> {
        let Application { leaf, user, user_name, partition, .. } = self.applications[id];
        let (master, queue) = (self.applications[id].asks[MASTER].size, &mut self.queues[leaf]);
        let (part, user) = (&mut queue.partitions[partition], &mut queue.users[user]);
        queue.active.retain(|&other| other != id);
        part.masters = part.masters - master;
        user.partitions[partition].masters = user.partitions[partition].masters - master;
        user.active -= 1;
        user.is_weighed &= user.active + user.pending > 0;
        self.activate(leaf);

        self.change_lineage(leaf, |queue| queue.parallel -= 1);
        self.parallel.entry(user_name).and_modify(|count| *count -= 1);
        let (freed, held) = std::mem::take(&mut self.held).into_iter().partition(|&held| self.let_through(held));
        self.held = held;
        freed
    }

    /// Makes the application pending, unless a `max-parallel-apps` is reached.
    fn let_through(&mut self, id: ApplicationId) -> bool {
        let Application { leaf, user, user_name, .. } = self.applications[id];
        let of_user = self.parallel.get(user_name).copied().unwrap_or(0);
        if self.lineage(leaf).any(|queue| queue.parallel >= queue.parallel_limit)
            || of_user >= self.model.parallel_limit_of_user(user_name)
        {
            return false;
        }
        self.parallel.insert(user_name, of_user + 1);
        self.change_lineage(leaf, |queue| queue.parallel += 1);
        self.queues[leaf].users[user].pending += 1;
        self.queues[leaf].pending.insert(id);
        self.activate(leaf);
        true
    }

    /// Activates each pending application whose master fits. Nothing but an arrival or an end in the leaf leads here.
    fn activate(&mut self, leaf: NodeId) {
        // The scheduler works out the first user's limit, and holds every later user of this pass to it.
        let mut of_users: Vec<Option<Quantity>> = vec![None; self.partitions.len()];
        let queue = &mut self.queues[leaf];
        let users = queue.users.iter().filter(|user| user.asking > 0).count() + queue.pending_users;
        let labels = self.partitions.iter().map(|partition| partition.label);
        let of_queue: Vec<_> = labels.map(|label| self.limits.application_masters(leaf, label, queue.room)).collect();
        queue.pending.retain(|&id| {
            let application = &mut self.applications[id];
            let (partition, master) = (application.partition, application.asks[MASTER].size);
            let (part, user) = (&mut queue.partitions[partition], &mut queue.users[application.user]);
            let is_first = part.masters.is_none();
            let fits = |held: Quantity, limit| is_first || self.calculator.fits(held + master, limit);
            if !fits(part.masters, of_queue[partition]) {
                application.gate = Some(Cause::QueueAmLimit);
                return true;
            }
            let of_user = *of_users[partition].get_or_insert_with(|| {
                let label = self.partitions[partition].label;
                self.limits.masters_of_user(leaf, label, of_queue[partition], users, user.weight)
            });
            if !fits(user.partitions[partition].masters, of_user) {
                application.gate = Some(Cause::UserAmLimit);
                return true;
            }
            (application.gate, user.pending, user.active) = (None, user.pending - 1, user.active + 1);
            part.masters = part.masters + master;
            user.partitions[partition].masters = user.partitions[partition].masters + master;
            let key = |id: ApplicationId| (if queue.is_fair { self.applications[id].sorted_by } else { 0 }, id);
            queue.active.insert(queue.active.partition_point(|&other| key(other) < key(id)), id);
            false
        });
    }

    /// The application asks for containers.
    pub fn ask(&mut self, id: ApplicationId, ask: usize, count: u32) {
        let Application { leaf, user, partition, .. } = self.applications[id];
        self.applications[id].asks[ask].wanted = count;
        self.change_lineage(leaf, |queue| queue.partitions[partition].wanted += u64::from(count));
        // A user with no active application is not counted now, nor later when this one is activated.
        if self.queues[leaf].users[user].active > 0 {
            self.set_asking(id, true);
        }
    }

    pub fn set_asking(&mut self, id: ApplicationId, is_asking: bool) {
        let application = &mut self.applications[id];
        if std::mem::replace(&mut application.is_asking, is_asking) == is_asking {
            return;
        }
        let queue = &mut self.queues[application.leaf];
        let user = &mut queue.users[application.user];
        user.asking = if is_asking { user.asking + 1 } else { user.asking - 1 };
        if user.asking == usize::from(is_asking) {
            user.is_weighed = is_asking;
            queue.forget_user_limits();
        }
    }
}
