//! How a cluster stands: its status, and the answer of `doctor`.

use queuewright_core::yarn;
use queuewright_protocol::{self as protocol, Link};
use serde::Serialize;
use utoipa::ToSchema;

use super::declare::public;
use super::{Role, Run};

public! {
    enum Refresh from protocol::Refresh { Queues, AdminAcls, ServiceAcls }
    enum ListKind from yarn::ListKind { Users, BlockedUsers, Hosts, BlockedHosts }
    enum MirrorState from protocol::CopyState { InStep, Behind, Differs, Unreachable, Busy }
    enum PullRequestState from protocol::PullRequestState {
        Open, Closed, Merged, Deployed, InForce, Unconfirmed, Overtaken,
    }
    enum CheckState from protocol::CheckState { Ok, Skipped, Warning, Failed, Unreachable }

    struct Status from(it: (protocol::Status, protocol::Actor)) {
        cluster: String = it.0.cluster,
        path: String = it.0.path,
        /// The scheduler's own store, if that is edited instead of the file.
        store: Option<String> = it.0.store,
        /// The SHA-256 of the file.
        version: Option<String> = it.0.version,
        /// Why nothing can be applied from here.
        read_only: Option<String> = it.0.read_only,
        scheduler: Scheduler = it.0.link,
        /// Those that may be asked for.
        refreshes: Vec<Refresh> = it.0.refreshes,
        /// Those that run when the parameter refresh is not given.
        default_refreshes: Vec<Refresh> = it.0.default_refreshes,
        /// What each ACL refresh would load now.
        acl_refreshes: Vec<AclRefresh> = it.0.acl_previews,
        /// The server's background work that keeps failing.
        faults: Vec<Notice> = it.0.faults,
        trouble: Option<Trouble> = it.0.trouble,
        copies: Copies = it.0.copies,
        run: Option<Run> = it.0.run,
        caller: Caller = it.1,
        [omitted_if_empty]
        /// Those on their way, then the latest of the others.
        pull_requests: Vec<PullRequest> = it.0.pull_requests,
    }

    struct PullRequest from(it: protocol::PullRequest) {
        number: i64,
        url: String,
        state: PullRequestState,
        /// The run that opened it.
        run: String,
        #[schema(format = DateTime)]
        time: String,
        author: String,
        title: String,
    }

    struct AclRefresh from(it: protocol::AclPreview) {
        /// The value of `confirm` that agrees to exactly these lists.
        confirm: String = it.confirmation().pinned_id(),
        refresh: Refresh,
        file: String,
        lists: Vec<ClusterList>,
        remarks: Vec<String>,
        /// Why the lists are not known.
        obstacle: Option<String>,
    }

    struct ClusterList from(it: yarn::ClusterList) {
        key: String,
        kind: ListKind,
        /// Null is not set, which admits everyone.
        value: Option<String>,
        /// The default that gives the value.
        default_key: Option<String>,
    }

    struct Notice from(it: protocol::Notice) {
        headline: String,
        detail: String,
    }

    struct Trouble from(it: protocol::Trouble) {
        headline: String,
        detail: String,
        backup: Option<String>,
        holds_applies: bool,
    }

    /// The copies of the file that an HA pair's other ResourceManagers read.
    struct Copies from(it: protocol::Copies) {
        /// That no `--mirror` names one of them, which blocks an apply.
        unseen: Option<Notice>,
        mirrors: Vec<Mirror>,
    }

    struct Mirror from(it: protocol::CopyReport) {
        location: String,
        state: MirrorState,
        version: Option<String>,
        headline: String,
        detail: String,
    }

    struct Caller from(it: protocol::Actor) {
        name: String,
        role: Role,
    }

    struct Doctor from(it: (bool, Vec<protocol::Check>)) {
        ok: bool = it.0,
        checks: Vec<Check> = it.1,
    }

    struct Check from(it: protocol::Check) {
        name: String,
        title: String,
        state: CheckState,
        detail: String,
        mend: Option<String>,
    }
}

#[derive(PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case", tag = "state")]
pub enum Scheduler {
    None,
    Connecting,
    Unreachable {
        reason: String,
    },
    Standby,
    Active {
        version: String,
        /// Where the running queues differ from the file.
        differences: Vec<String>,
        /// There are differences, and only a restart ends them.
        awaits_restart: bool,
    },
}

impl From<Link> for Scheduler {
    fn from(link: Link) -> Self {
        match link {
            Link::FileOnly => Self::None,
            Link::Connecting => Self::Connecting,
            Link::Unreachable { reason } => Self::Unreachable { reason },
            Link::Standby => Self::Standby,
            Link::Active { version, differences, awaits_restart } => {
                Self::Active { version, differences, awaits_restart }
            }
        }
    }
}
