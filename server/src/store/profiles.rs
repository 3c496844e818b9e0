//! One target's profiles.

use anyhow::Result;
use queuewright_app::protocol::ProfileSummary;
use queuewright_core::workbench::Profiles;
use rusqlite::{Connection, TransactionBehavior};

use super::Store;

fn read(connection: &Connection, target: &str) -> Result<(Profiles, Vec<ProfileSummary>)> {
    let mut query =
        connection.prepare("SELECT name, author, time, capacities FROM profiles WHERE target = ?1 ORDER BY name")?;
    let (mut profiles, mut summaries) = (Profiles::default(), Vec::new());
    for row in query.query_map([target], |row| <(String, String, String, String)>::try_from(row))? {
        let (name, author, time, capacities) = row?;
        profiles.0.insert(name.clone(), serde_json::from_str(&capacities)?);
        summaries.push(ProfileSummary { name, author, time, ..ProfileSummary::default() });
    }
    Ok((profiles, summaries))
}

impl Store {
    /// With who saved each, and when.
    pub fn profiles(&self) -> Result<(Profiles, Vec<ProfileSummary>)> {
        read(&self.connection(), &self.target)
    }

    /// `save` adds or replaces `name`, and may change the others. No other process saves in between.
    pub fn save_profile(&self, name: &str, author: &str, save: impl FnOnce(&mut Profiles) -> Result<()>) -> Result<()> {
        let mut connection = self.connection();
        let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let (mut profiles, _) = read(&change, &self.target)?;
        save(&mut profiles)?;
        let target = self.target.as_str();
        change.execute(
            "REPLACE INTO profiles (target, name, author, capacities) VALUES (?1, ?2, ?3, '')",
            [target, name, author],
        )?;
        for (name, profile) in &profiles.0 {
            let sql = "UPDATE profiles SET capacities = ?3 WHERE target = ?1 AND name = ?2";
            change.execute(sql, [target, name.as_str(), serde_json::to_string(profile)?.as_str()])?;
        }
        Ok(change.commit()?)
    }

    pub fn has_profile(&self, name: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM profiles WHERE target = ?1 AND name = ?2)";
        Ok(self.connection().query_row(sql, [self.target.as_str(), name], |row| row.get(0))?)
    }

    pub fn delete_profile(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM profiles WHERE target = ?1 AND name = ?2", [self.target.as_str(), name])
    }
}
