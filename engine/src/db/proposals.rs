//! Proposals. Whether one is applied is read from its run's revision, so no crash can set the two at odds.

use anyhow::{Context, Result};
use queuewright_protocol::{Error, NewProposal, Proposal, ProposalState};
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior, params};

use super::{Database, contents};
use crate::files::Content;

const CLOSED_LISTED: u32 = 50;

/// Its one parameter is the target.
const PROPOSALS: &str = "WITH known AS (
    SELECT p.*, strftime('%Y-%m-%dT%H:%M:%SZ', p.created_at, 'unixepoch') AS time, CASE
        WHEN p.closed_as IS NOT NULL THEN p.closed_as
        WHEN r.intent IS NOT NULL THEN 'applying'
        WHEN r.outcome IN ('applied', 'written', 'unchanged', 'refreshed') THEN 'applied'
        WHEN r.outcome = 'pull-request' THEN r.outcome
        ELSE 'open' END AS state,
        (r.report ->> '$.ending.headline') || ' ' || (r.report ->> '$.ending.detail') AS ending
    FROM proposals p LEFT JOIN revisions r ON r.run = p.run WHERE p.target = ?1)";

fn proposal(row: &Row) -> rusqlite::Result<Proposal> {
    let state: String = row.get("state")?;
    Ok(Proposal {
        id: row.get("id")?,
        time: row.get("time")?,
        proposer: row.get("proposer")?,
        note: row.get("note")?,
        base: row.get("base")?,
        version: row.get("version")?,
        cluster_edits: super::history::cluster_edits(row)?,
        state: match &*state {
            "open" => ProposalState::Open,
            "applying" => ProposalState::Applying,
            "applied" => ProposalState::Applied,
            "pull-request" => ProposalState::PullRequest,
            "exported" => ProposalState::Exported,
            "declined" => ProposalState::Declined,
            _ => ProposalState::Withdrawn,
        },
        is_carried: false,
        clash: None,
        decided_by: row.get("decided_by")?,
        reason: row.get("reason")?,
        run: row.get("run")?,
        refusal: row.get::<_, Option<String>>("ending")?.filter(|_| state == "open"),
        replaced_by: row.get("replaced_by")?,
    })
}

pub(super) fn insert_texts(connection: &Connection, target: &str, id: i64, base: &Content, text: &str) -> Result<()> {
    let text = Content::new(text.as_bytes());
    contents::insert(connection, target, base)?;
    contents::insert(connection, target, &text)?;
    connection.execute("REPLACE INTO proposal_texts VALUES (?1, ?2, ?3)", params![id, base.version, text.version])?;
    Ok(())
}

impl Database {
    /// `version` names the bytes that the text becomes when it replaces `base`.
    pub fn add_proposal(&self, proposer: &str, new: &NewProposal, base: &Content, version: &str) -> Result<i64> {
        let NewProposal { text, cluster_edits, note, replaces, .. } = new;
        let mut connection = self.connection();
        let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        change.execute(
            "INSERT INTO proposals (target, proposer, note, base, version, cluster_edits) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            params![self.target, proposer, note, base.version, version, serde_json::to_string(cluster_edits)?],
        )?;
        let id = change.last_insert_rowid();
        insert_texts(&change, &self.target, id, base, text)?;
        let sql = "UPDATE proposals SET closed_as = 'withdrawn', decided_by = ?2, replaced_by = ?3 WHERE id = ?1";
        change.execute(sql, params![replaces, proposer, id])?;
        change.commit()?;
        Ok(id)
    }

    /// Makes a proposal one of a later file.
    pub fn carry_proposal(&self, id: i64, base: &Content, text: &str, version: &str) -> Result<()> {
        let mut connection = self.connection();
        let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        change.execute(
            "UPDATE proposals SET base = ?2, version = ?3 WHERE id = ?1",
            params![id, base.version, version],
        )?;
        insert_texts(&change, &self.target, id, base, text)?;
        Ok(change.commit()?)
    }

    pub fn proposal(&self, id: i64) -> Result<Proposal> {
        let sql = format!("{PROPOSALS} SELECT * FROM known WHERE id = ?2");
        let found = self.connection().query_row(&sql, params![self.target, id], proposal).optional()?;
        found.with_context(|| Error::not_found(format!("There is no proposal {id}")))
    }

    /// The base, and the proposed text.
    pub fn proposal_texts(&self, id: i64) -> Result<(Content, String)> {
        let (connection, sql) = (self.connection(), "SELECT base, text FROM proposal_texts WHERE id = ?1");
        let (base, text): (String, String) = connection.query_row(sql, [id], |row| row.try_into())?;
        let text = String::from_utf8(contents::read(&connection, &text)?.bytes.to_vec())?;
        Ok((contents::read(&connection, &base)?, text))
    }

    pub fn proposals(&self) -> Result<Vec<Proposal>> {
        let sql = format!(
            "{PROPOSALS} SELECT *, state IN ('open', 'applying') AS waits FROM known
                WHERE waits OR id IN (SELECT id FROM known WHERE state NOT IN ('open', 'applying') ORDER BY id DESC LIMIT ?2)
                ORDER BY waits DESC, id DESC"
        );
        self.rows(&sql, params![self.target, CLOSED_LISTED], proposal)
    }

    pub fn open_proposals(&self, except: Option<i64>) -> Result<u32> {
        let sql = format!("{PROPOSALS} SELECT count(*) FROM known WHERE state = 'open' AND id IS NOT ?2");
        Ok(self.connection().query_row(&sql, params![self.target, except], |row| row.get(0))?)
    }

    /// `closed_as` is `declined`, `withdrawn` or `exported`.
    pub fn close_proposal(&self, id: i64, closed_as: &str, by: &str, reason: Option<&str>) -> Result<()> {
        let sql = "UPDATE proposals SET closed_as = ?2, decided_by = ?3, reason = ?4 WHERE id = ?1";
        self.execute(sql, params![id, closed_as, by, reason])
    }

    /// Names the proposer in a revision. If its `text` is the proposal's own, and no stage before that, it decides it.
    pub fn attach_run(&self, proposal: &Proposal, run: &str, admin: &str, text: Option<&str>) -> Result<()> {
        self.execute("UPDATE revisions SET proposer = ?2 WHERE run = ?1", [run, &proposal.proposer])?;
        self.execute(
            "UPDATE proposals SET run = ?2, decided_by = ?3
                WHERE id = ?1 AND ?4 = (SELECT text FROM proposal_texts WHERE id = ?1)",
            params![proposal.id, run, admin, text.map(|text| Content::new(text.as_bytes()).version)],
        )
    }
}
