//! What a run did and saw, as lines of JSON. It is written as the run goes, and read by a later one.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, LineWriter, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Choice, ExploreError, View, at};

const FILE: &str = "journal.jsonl";
/// The version of the format that this build writes, and the newest that it reads.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    explore: u32,
}

/// One action, and what it led to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// What was done. A run begins with a reset.
    pub choice: Choice,
    /// Whether the screen changed at all.
    pub answered: bool,
    /// What it showed then.
    pub view: Rc<View>,
    /// Why the app had to be started again, if it had.
    pub end: Option<End>,
}

/// How a life of the app ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    /// With the crash that has this signature.
    Crash(String),
    /// Another app came to the front.
    Left,
}

/// A journal that is being written.
pub struct Journal {
    path: PathBuf,
    file: LineWriter<File>,
}

impl Journal {
    pub(super) fn create(folder: &Path) -> Result<Self, ExploreError> {
        let path = folder.join(FILE);
        let file = fs::create_dir_all(folder).and_then(|()| File::create_new(&path));
        let mut journal = Self {
            file: LineWriter::new(file.map_err(at(&path))?),
            path,
        };
        journal.write(&Header { explore: VERSION })?;
        Ok(journal)
    }

    pub(super) fn write(&mut self, line: &impl Serialize) -> Result<(), ExploreError> {
        let line = serde_json::to_string(line).map_err(at(&self.path))?;
        writeln!(self.file, "{line}").map_err(at(&self.path))
    }

    /// The entries of the run in `folder`. A last line that was cut short is left out.
    pub fn read(folder: &Path) -> Result<Vec<Entry>, ExploreError> {
        let path = folder.join(FILE);
        let file = File::open(&path).map_err(|error| {
            at(&path)(format!(
                "{error}; give the folder of an earlier `reenact explore`"
            ))
        })?;
        let mut lines = BufReader::new(file).lines().peekable();
        let first = lines
            .next()
            .transpose()
            .map_err(at(&path))?
            .unwrap_or_default();
        let Header { explore } = serde_json::from_str(&first).map_err(at(&path))?;
        if explore > VERSION {
            return Err(at(&path)(format!(
                "its format is {explore}, from a newer reenact; update this one"
            )));
        }
        let mut entries = Vec::new();
        while let Some(line) = lines.next() {
            match serde_json::from_str(&line.map_err(at(&path))?) {
                Ok(entry) => entries.push(entry),
                Err(error) if error.is_eof() && lines.peek().is_none() => {}
                Err(error) => {
                    return Err(at(&path)(format!("line {}: {error}", entries.len() + 2)));
                }
            }
        }
        Ok(entries)
    }
}
