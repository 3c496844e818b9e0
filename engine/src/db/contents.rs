//! The bytes of every version, each stored once. Most are stored as a compressed difference from an earlier version.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OptionalExtension, params};
use zstd::{Decoder, Encoder};

use crate::files::Content;

/// Stores a version of `target`, unless it is there.
pub fn insert(connection: &Connection, target: &str, content: &Content) -> Result<()> {
    if connection.prepare("SELECT 1 FROM contents WHERE version = ?1")?.exists([&content.version])? {
        return Ok(());
    }
    let sql = "SELECT ifnull(
        (SELECT new_version FROM revisions WHERE target = ?1 AND new_version IS NOT NULL ORDER BY id DESC LIMIT 1),
        (SELECT loaded FROM marks WHERE target = ?1))";
    let latest: Option<String> = connection.query_row(sql, [target], |row| row.get(0))?;
    let (compressed, base) = compress_near(connection, &content.bytes, latest.as_deref())?;
    connection.execute("INSERT INTO contents VALUES (?1, ?2, ?3)", params![content.version, compressed, base])?;
    Ok(())
}

pub fn read(connection: &Connection, version: &str) -> Result<Content> {
    let sql = "SELECT own.compressed, base.compressed FROM contents AS own
        LEFT JOIN contents AS base ON base.version = own.base WHERE own.version = ?1";
    let (own, base): (Vec<u8>, Option<Vec<u8>>) = connection.query_row(sql, [version], |row| row.try_into())?;
    let read = || {
        let base = base.map(|base| decompress(&base, &[])).transpose()?.unwrap_or_default();
        let content = Content::new(decompress(&own, &base)?);
        ensure!(content.version == version, "its checksum is wrong");
        Ok(content)
    };
    read().with_context(|| format!("The data directory's copy of version {version} is damaged"))
}

/// Deletes the versions that nothing names.
pub fn prune(connection: &Connection) -> Result<()> {
    Ok(connection.execute_batch(
        "DELETE FROM contents WHERE version NOT IN (SELECT version FROM served
            UNION SELECT first_seen FROM marks UNION SELECT loaded FROM marks
            UNION SELECT ifnull(old_version, '') FROM revisions UNION SELECT ifnull(new_version, '') FROM revisions
            UNION SELECT old_version FROM revision_files UNION SELECT new_version FROM revision_files
            UNION SELECT base FROM proposal_texts UNION SELECT text FROM proposal_texts
            UNION SELECT ifnull(fitted_to, '') FROM profiles UNION SELECT base FROM contents WHERE base IS NOT NULL)",
    )?)
}

/// The part of the migration to schema 6 that SQL cannot do.
pub fn compress_all(connection: &Connection) -> Result<()> {
    let mut listing = connection.prepare("SELECT version FROM contents ORDER BY rowid")?;
    let versions: Vec<String> = listing.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let mut previous = None;
    for version in &versions {
        let sql = "SELECT compressed FROM contents WHERE version = ?1";
        let plain: Vec<u8> = connection.query_row(sql, [version], |row| row.get(0))?;
        let (compressed, base) = compress_near(connection, &plain, previous.replace(version.as_str()))?;
        let sql = "UPDATE contents SET compressed = ?2, base = ?3 WHERE version = ?1";
        connection.execute(sql, params![version, compressed, base])?;
    }
    let sql = "SELECT id, target, texts.base, text FROM plain_proposal_texts AS texts JOIN proposals USING (id)";
    for row in connection.prepare(sql)?.query_map([], |row| <(i64, String, Vec<u8>, String)>::try_from(row))? {
        let (id, target, base, text) = row?;
        super::proposals::insert_texts(connection, &target, id, &Content::new(base), &text)?;
    }
    Ok(connection.execute_batch("DROP TABLE plain_proposal_texts")?)
}

/// Gives the compressed bytes, and their base if they have one. `similar` is a stored version that is much like them.
fn compress_near(connection: &Connection, bytes: &[u8], similar: Option<&str>) -> Result<(Vec<u8>, Option<String>)> {
    let sql = "SELECT version, compressed,
            (SELECT ifnull(sum(length(compressed)), 0) FROM contents WHERE base = whole.version)
        FROM contents AS whole WHERE version = (SELECT ifnull(base, version) FROM contents WHERE version = ?1)";
    let base: Option<(String, Vec<u8>, u32)> = connection.query_row(sql, [similar], |row| row.try_into()).optional()?;
    // A damaged base must not keep new versions from being stored.
    if let Some((version, compressed, differences)) = base
        && let Ok(base) = decompress(&compressed, &[])
    {
        let difference = compress(bytes, &base)?;
        // Differences grow as the file drifts from the base. Once they have cost as much as a base, a new one pays.
        if differences as usize + difference.len() < compressed.len() {
            return Ok((difference, Some(version)));
        }
    }
    Ok((compress(bytes, &[])?, None))
}

fn compress(bytes: &[u8], base: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = Encoder::with_ref_prefix(Vec::new(), zstd::DEFAULT_COMPRESSION_LEVEL, base)?;
    // As `zstd --patch-from`: every byte of the base must stay within reach.
    encoder.window_log((base.len() + bytes.len()).max(1024).ilog2() + 1)?;
    encoder.long_distance_matching(true)?;
    encoder.set_pledged_src_size(Some(bytes.len() as u64))?;
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

fn decompress(compressed: &[u8], base: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Decoder::with_ref_prefix(compressed, base)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use queuewright_protocol::NewProposal;

    use crate::db::{Database, OutsideEdit, SERVED_KEPT};
    use crate::files::Content;

    fn quick_database(dir: &tempfile::TempDir) -> Database {
        let db = Database::open(dir.path(), "one".into()).unwrap();
        db.execute("PRAGMA synchronous = OFF", []).unwrap();
        db
    }

    /// Its values are hashes, so that compressing each version by itself is not enough.
    fn line(seed: usize) -> String {
        let value = &Content::new(seed.to_be_bytes()).version[..24];
        format!("<property><name>yarn.scheduler.capacity.root.q{seed:05}.acl_submit_applications</name>")
            + &format!("<value>{value}</value></property>\n")
    }

    #[test]
    fn two_thousand_one_line_revisions_of_625_kb_take_under_100_mb() {
        let dir = tempfile::tempdir().unwrap();
        let db = quick_database(&dir);
        let mut lines: Vec<String> = (0..625_000 / line(0).len()).map(line).collect();
        let mut old = Content::new(lines.concat().into_bytes());
        let mut samples = vec![old.clone()];
        db.keep_first_sight(&old).unwrap();
        for revision in 1..=2000 {
            let changed = revision * 7919 % lines.len();
            lines[changed] = line(10_000 + revision);
            let new = Content::new(lines.concat().into_bytes());
            // Enough applies to fill `backups` with its plain copies.
            if revision % 16 == 0 {
                db.begin(&revision.to_string(), "me", "", None).unwrap();
                db.back_up(&revision.to_string(), &old, &new).unwrap();
            } else {
                let (summary, reverts, merge) = Default::default();
                db.add_outside_edit(&OutsideEdit { old_version: &old.version, new: &new, summary, reverts, merge })
                    .unwrap();
            }
            samples.extend((revision % 100 == 0).then(|| new.clone()));
            old = new;
        }
        let size_of = |dir| fs::read_dir(dir).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>();
        let (database, copies) = (size_of(dir.path().to_owned()), size_of(dir.path().join("backups")));
        println!("database {database}, plain copies {copies}");
        // The rest is left for the runs' reports and the audit trail.
        assert!(database + copies < 80_000_000);
        for sample in samples {
            assert!(db.content(&sample.version).unwrap().unwrap().bytes == sample.bytes);
        }
    }

    #[test]
    fn pruning_spares_proposals_and_the_base_of_a_version_that_is_kept() {
        let dir = tempfile::tempdir().unwrap();
        let db = quick_database(&dir);
        let text = |from: usize| (from..from + 50).map(line).collect::<String>();
        let [first, base, difference] = [0, 100, 101].map(|from| Content::new(text(from).into_bytes()));
        db.keep_loaded(&first).unwrap();
        db.keep_loaded(&base).unwrap();
        db.keep_loaded(&difference).unwrap();
        let new = NewProposal {
            base: String::new(),
            text: text(102),
            cluster_edits: Default::default(),
            note: String::new(),
            replaces: None,
        };
        let id = db.add_proposal("ann", &new, &Content::new([]), "").unwrap();
        (0..=SERVED_KEPT).for_each(|n| db.keep_served(&Content::new(n.to_be_bytes())).unwrap());
        assert!(db.content(&difference.version).unwrap().unwrap().bytes == difference.bytes);
        assert_eq!(db.proposal_texts(id).unwrap().1, text(102));
    }

    #[test]
    fn damaged_bytes_are_never_given_as_a_version() {
        let dir = tempfile::tempdir().unwrap();
        let (db, content) = (quick_database(&dir), Content::new([1, 2, 3]));
        db.keep_loaded(&content).unwrap();
        db.execute("UPDATE contents SET compressed = ?1", [super::compress(&[1, 2, 4], &[]).unwrap()]).unwrap();
        assert!(db.content(&content.version).unwrap_err().to_string().contains("is damaged"));
    }
}
