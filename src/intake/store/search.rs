//! Words and filters → one page of a project's reports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::db::{Db, Tx, sql};
use super::reports::{Report, State, Status};
use super::word;
use crate::intake::error::Result;

const PAGE: usize = 50;
/// Further words of a search are ignored.
const MOST_WORDS: usize = 8;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    /// Words, or their beginnings, that the title or the steps must all hold.
    pub q: String,
    pub status: Option<Status>,
    pub state: Option<State>,
    pub verdict: Option<String>,
    /// Only this group.
    pub bug: Option<i64>,
    /// Only the first report of each group.
    pub distinct: bool,
    /// Only lower ids: the `next` of the page before.
    pub before: Option<i64>,
}

/// Reports, the newest first.
#[derive(Serialize, JsonSchema)]
pub struct Page {
    pub reports: Vec<Report>,
    /// The `before` of the next page, if there is one.
    pub next: Option<i64>,
}

/// Split here, so that both databases find the same, and neither sees its query language.
fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|it| !it.is_empty()).map(str::to_lowercase)
}

/// Makes `text` all that finds `report`.
pub async fn index(tx: &mut Tx, report: i64, text: &str) -> Result<()> {
    forget(tx, report).await?;
    let insert = "INSERT INTO search (rowid, words) VALUES ($1, $2)";
    let words = Vec::from_iter(words(text)).join(" ");
    tx.run(sql!(insert, report, words)).await.map(drop)
}

pub async fn forget(tx: &mut Tx, report: i64) -> Result<()> {
    let delete = sql!("DELETE FROM search WHERE rowid = $1", report);
    tx.run(delete).await.map(drop)
}

pub async fn find(db: &Db, project: &str, filter: &Filter) -> Result<Page> {
    let terms = words(&filter.q).take(MOST_WORDS);
    let terms = Vec::from_iter(terms.map(|it| db.dialect(format!("\"{it}\"*"), format!("{it}:*"))));
    let terms = terms.join(db.dialect(" ", " & "));
    let mut select = sql!("SELECT reports.* FROM ");
    let (mut before, mut order) = (" AND id < ?", " ORDER BY id DESC LIMIT ?");
    if terms.is_empty() {
        select.push("reports WHERE TRUE");
    } else {
        // SQLite's index gives its matches newest first, so a common word ends at the first page.
        let matching = db.dialect(
            "search CROSS JOIN reports ON id = search.rowid WHERE search MATCH ?",
            "search JOIN reports ON id = rowid WHERE terms @@ to_tsquery('simple', ?)",
        );
        select.push_with(matching, terms);
        before = " AND search.rowid < ?";
        order = " ORDER BY search.rowid DESC LIMIT ?";
    }
    select.push_with(" AND project = ?", project);
    let texts = [
        (" AND status = ?", filter.status.as_ref().map(word)),
        (" AND state = ?", filter.state.as_ref().map(word)),
        (" AND verdict = ?", filter.verdict.clone()),
    ];
    for (clause, text) in texts {
        text.into_iter().for_each(|it| select.push_with(clause, it));
    }
    for (clause, id) in [(" AND bug = ?", filter.bug), (before, filter.before)] {
        id.into_iter().for_each(|it| select.push_with(clause, it));
    }
    if filter.distinct {
        select.push(" AND id = bug");
    }
    select.push_with(order, PAGE as i64 + 1);
    let mut reports: Vec<Report> = db.rows(select).await?;
    let next = (reports.len() > PAGE).then(|| reports[PAGE - 1].id);
    reports.truncate(PAGE);
    Ok(Page { reports, next })
}
