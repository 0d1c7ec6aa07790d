//! Every case result that `judge grade` has got, stored as it arrives.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rusqlite::{Connection, TransactionBehavior};

use super::digest::Digest;
use crate::model::error::{Error, Result, lock, refuse};
use crate::model::verdict::Cause;
use crate::results::document::CaseResult;

const VERSION: u32 = 1;
/// A transaction costs a tenth of a quick case. A judge that is killed loses the results of no more time than this.
const SAVED_EVERY: Duration = Duration::from_millis(50);

pub struct History {
    path: PathBuf,
    connection: Mutex<Connection>,
    /// The rows that wait for the next transaction, and when the last one was.
    waiting: Mutex<(Vec<[String; 4]>, Instant)>,
}

impl History {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let connection = Connection::open(path)?;
            connection.busy_timeout(Duration::from_secs(30))?;
            let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
            if version == 0 {
                // Changing mode does not wait its turn. If another judge is doing so, that serves both.
                let _ = connection.pragma_update(None, "journal_mode", "WAL");
                connection.execute_batch(&format!(
                    "BEGIN IMMEDIATE;
                     CREATE TABLE IF NOT EXISTS results (
                         solution TEXT, test TEXT, result TEXT NOT NULL, digest TEXT NOT NULL,
                         PRIMARY KEY (solution, test));
                     PRAGMA user_version = {VERSION};
                     COMMIT;"
                ))?;
            }
            connection.pragma_update(None, "synchronous", "NORMAL")?;
            // In pages. Rows are read in one pass, so keeping more would only hold memory.
            connection.pragma_update(None, "cache_size", 64)?;
            Ok((connection, version))
        };
        match open().map_err(|cause| failure(path, &cause))? {
            (connection, ..=VERSION) => Ok(Self {
                path: path.into(),
                connection: connection.into(),
                waiting: (Vec::new(), Instant::now()).into(),
            }),
            _ => refuse!("{} was written by a newer judge; upgrade this one", path.display()),
        }
    }

    /// A solution's stored results, by test. A damaged row reads as absent.
    pub fn recall(&self, solution: &str) -> Result<HashMap<String, CaseResult>> {
        if lock(&self.waiting).0.iter().any(|row| row[0] == solution) {
            self.save()?;
        }
        let read = |connection: &Connection| -> rusqlite::Result<Vec<(String, String, String)>> {
            let mut query =
                connection.prepare_cached("SELECT test, result, digest FROM results WHERE solution = ?")?;
            query.query_map([solution], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?.collect()
        };
        let rows = read(&lock(&self.connection)).map_err(|cause| failure(&self.path, &cause))?;
        let intact = rows.into_iter().filter(|(_, result, digest)| digest_of(result) == *digest);
        Ok(intact.filter_map(|(test, result, _)| Some((test, serde_json::from_str(&result).ok()?))).collect())
    }

    /// Takes in another history's results, in place of its own.
    pub fn absorb(&self, other: &Self) -> Result<()> {
        let connection = lock(&self.connection);
        let copy = "INSERT OR REPLACE INTO results SELECT * FROM other.results; DETACH other;";
        let attached = connection.execute("ATTACH ? AS other", [other.path.to_string_lossy()]);
        attached.and_then(|_| connection.execute_batch(copy)).map_err(|cause| failure(&other.path, &cause))
    }

    pub fn clear(&self) -> Result<()> {
        lock(&self.connection)
            .execute_batch("DELETE FROM results")
            .map_err(|cause| failure(&self.path, &cause))
    }

    /// Call [`Self::save`] after the last.
    pub fn record(&self, solution: &str, test: &str, result: &CaseResult) -> Result<()> {
        let result = serde_json::to_string(&Row { result, cause: result.cause }).unwrap_or_default();
        let (digest, mut waiting) = (digest_of(&result), lock(&self.waiting));
        waiting.0.push([solution.into(), test.into(), result, digest]);
        let is_due = waiting.1.elapsed() >= SAVED_EVERY;
        drop(waiting);
        if is_due { self.save() } else { Ok(()) }
    }

    pub fn save(&self) -> Result<()> {
        let mut connection = lock(&self.connection);
        let (rows, _) = std::mem::replace(&mut *lock(&self.waiting), (Vec::new(), Instant::now()));
        if rows.is_empty() {
            return Ok(());
        }
        let insert = || {
            let all = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for row in rows {
                all.prepare_cached("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)")?.execute(row)?;
            }
            all.commit()
        };
        insert().map_err(|cause| failure(&self.path, &cause))
    }
}

/// A result as it is stored, with what the results document leaves out.
#[derive(serde::Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    result: &'a CaseResult,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
}

fn digest_of(result: &str) -> String {
    Digest::default().bytes(result.as_bytes()).finish()
}

fn failure(path: &Path, cause: &rusqlite::Error) -> Error {
    Error::Judge(format!(
        "cannot use the stored results in {}: {cause}; if the file is damaged, delete it and everything is run again",
        path.display()
    ))
}
