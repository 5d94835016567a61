//! Which reports show the same bug. A group goes by the id of its first report.
//!
//! Every change happens under [`projects::lock`]. A report that a person has placed stays placed.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::db::{Db, Tx, sql};
use super::reports::Report;
use super::{projects, webhooks};
use crate::intake::error::Result;

/// The newest reports that each clue brings up. More finds older bugs by common clues, and costs time.
const PER_CLUE: i64 = 200;
/// Reports whose screens are compared with a new one's, and how many may come from one group.
const SHORTLIST: usize = 12;
const PER_GROUP: usize = 3;
/// The matches that are remembered for a report.
const MATCHES: usize = 5;

/// Another report that looks like this one.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Match {
    pub id: i64,
    pub title: String,
    /// Its group.
    pub bug: i64,
    /// How alike their last steps, screens and symptoms are.
    pub percent: i64,
}

#[derive(Deserialize)]
struct Member {
    id: i64,
    bug: i64,
    pinned: i64,
    signature: Option<String>,
}

/// Makes `report` findable by `clues`.
pub async fn file_clues(db: &Db, report: &Report, clues: &[String]) -> Result<()> {
    let insert = "INSERT INTO clues (project, clue, report) VALUES ($1, $2, $3)
                  ON CONFLICT DO NOTHING";
    let mut tx = db.begin().await?;
    for clue in clues {
        (tx.run(sql!(insert, &report.project, clue, report.id))).await?;
    }
    tx.commit().await
}

/// The other reports that share the most and the rarest of `report`'s clues.
pub async fn shortlist(db: &Db, report: &Report) -> Result<Vec<i64>> {
    let mut weights: HashMap<(i64, i64), f32> = HashMap::new();
    let clues = sql!("SELECT clue FROM clues WHERE report = $1", report.id);
    for clue in db.rows::<String>(clues).await? {
        let select = "SELECT id, bug, pinned, signature FROM clues JOIN reports ON id = report
                      WHERE clues.project = $1 AND clue = $2 AND report <> $3
                      ORDER BY report DESC LIMIT $4";
        let select = sql!(select, &report.project, clue, report.id, PER_CLUE);
        let holders: Vec<Member> = db.rows(select).await?;
        let mut bugs = Vec::from_iter(holders.iter().map(|it| it.bug));
        bugs.sort_unstable();
        bugs.dedup();
        for holder in holders {
            *weights.entry((holder.id, holder.bug)).or_default() += 1.0 / bugs.len() as f32;
        }
    }
    let mut ranked = Vec::from_iter(weights);
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    let mut taken: HashMap<i64, usize> = HashMap::new();
    let varied = ranked.into_iter().filter_map(|((id, bug), _)| {
        let count = taken.entry(bug).or_default();
        *count += 1;
        (*count <= PER_GROUP).then_some(id)
    });
    Ok(varied.take(SHORTLIST).collect())
}

/// Remembers how alike `report` is to others, and joins the best of them if it reaches `enough`.
pub async fn settle(
    db: &Db,
    report: &Report,
    mut scores: Vec<(i64, f32)>,
    enough: f32,
) -> Result<()> {
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut tx = db.begin().await?;
    projects::lock(&mut tx, &report.project).await?;
    let own = member(&mut tx, report, report.id).await?;
    for &(other, score) in scores.iter().take(MATCHES) {
        let insert = "INSERT INTO matches (report, other, percent)
                      SELECT a.id, b.id, $3 FROM reports a, reports b
                      WHERE (a.id = $1 AND b.id = $2) OR (a.id = $2 AND b.id = $1)
                      ON CONFLICT DO NOTHING";
        (tx.run(sql!(insert, report.id, other, (score * 100.0) as i64))).await?;
    }
    let company = "SELECT id FROM reports WHERE project = $1 AND bug = $2 AND id <> $3 LIMIT 1";
    let company = sql!(company, &report.project, own.bug, own.id);
    if own.pinned == 0 && tx.row::<i64>(company).await?.is_none() {
        for &(other, _) in scores.iter().take_while(|(_, score)| *score >= enough) {
            let select = sql!("SELECT * FROM reports WHERE id = $1", other);
            let other: Option<Member> = tx.row(select).await?;
            if let Some(other) = other.filter(|it| !it.contradicts(&own)) {
                place(&mut tx, &report.project, &own, Some(other.bug)).await?;
                break;
            }
        }
    }
    tx.commit().await
}

impl Member {
    fn contradicts(&self, other: &Self) -> bool {
        (self.signature.as_ref().zip(other.signature.as_ref())).is_some_and(|(a, b)| a != b)
    }
}

/// Notes the crash that a replay of `report` brought about. It joins the first report with the same
/// crash, or else leaves a group that has another.
pub async fn sign(tx: &mut Tx, report: &Report, signature: &str) -> Result<()> {
    let (own, project) = (member(tx, report, report.id).await?, &report.project);
    let same = "SELECT bug FROM reports WHERE project = $1 AND signature = $2 AND id <> $3
                ORDER BY id LIMIT 1";
    let same = tx.row(sql!(same, project, signature, own.id)).await?;
    let other = "SELECT id FROM reports WHERE project = $1 AND signature <> $2 AND id <> $3
                 AND bug = $4 LIMIT 1";
    let other = sql!(other, project, signature, own.id, own.bug);
    let is_misplaced = tx.row::<i64>(other).await?.is_some();
    let update = "UPDATE reports SET signature = $2 WHERE id = $1";
    tx.run(sql!(update, own.id, signature)).await?;
    if own.pinned == 0 && (same.is_some() || is_misplaced) {
        place(tx, project, &own, same).await?;
    }
    Ok(())
}

/// Makes one group of `report`'s and `other`'s.
pub async fn merge(db: &Db, report: &Report, other: i64) -> Result<()> {
    let mut tx = db.begin().await?;
    projects::lock(&mut tx, &report.project).await?;
    let own = member(&mut tx, report, report.id).await?;
    let other = member(&mut tx, report, other).await?;
    let (first, later) = (own.bug.min(other.bug), own.bug.max(other.bug));
    let update = "UPDATE reports SET bug = $2, pinned = 1 WHERE project = $1 AND bug IN ($2, $3)";
    tx.run(sql!(update, &report.project, first, later)).await?;
    announce(&mut tx, &report.project, own.id).await?;
    tx.commit().await
}

/// Makes `report` a group of its own.
pub async fn split(db: &Db, report: &Report) -> Result<()> {
    let mut tx = db.begin().await?;
    projects::lock(&mut tx, &report.project).await?;
    let own = member(&mut tx, report, report.id).await?;
    (tx.run(sql!("UPDATE reports SET pinned = 1 WHERE id = $1", own.id))).await?;
    place(&mut tx, &report.project, &own, None).await?;
    tx.commit().await
}

/// The report `id`, if it is in `beside`'s project.
async fn member(tx: &mut Tx, beside: &Report, id: i64) -> Result<Member> {
    let select = "SELECT * FROM reports WHERE project = $1 AND id = $2";
    tx.one(sql!(select, &beside.project, id)).await
}

/// Moves one report into the group `bug`, or into a group of its own.
async fn place(tx: &mut Tx, project: &str, own: &Member, bug: Option<i64>) -> Result<()> {
    if bug == Some(own.bug) {
        return Ok(());
    }
    let (update, bug) = (
        "UPDATE reports SET bug = $2 WHERE id = $1",
        bug.unwrap_or(own.id),
    );
    // The old group may go by this report's id, so it is renamed first.
    tx.run(sql!(update, own.id, 0_i64)).await?;
    renumber(tx, project, own.bug).await?;
    tx.run(sql!(update, own.id, bug)).await?;
    renumber(tx, project, bug).await?;
    announce(tx, project, own.id).await
}

/// Gives the group `bug` the id of its first report again.
pub async fn renumber(tx: &mut Tx, project: &str, bug: i64) -> Result<()> {
    let first = "SELECT id FROM reports WHERE project = $1 AND bug = $2 ORDER BY id LIMIT 1";
    let first: Option<i64> = tx.row(sql!(first, project, bug)).await?;
    if let Some(first) = first.filter(|&first| first != bug) {
        let update = "UPDATE reports SET bug = $3 WHERE project = $1 AND bug = $2";
        tx.run(sql!(update, project, bug, first)).await?;
    }
    Ok(())
}

async fn announce(tx: &mut Tx, project: &str, report: i64) -> Result<()> {
    let select = sql!("SELECT bug FROM reports WHERE id = $1", report);
    let data = json!({"report": report, "bug": tx.one::<i64>(select).await?});
    webhooks::announce(tx, project, "report.grouped", data).await
}

/// The best first.
pub async fn matches(db: &Db, report: i64) -> Result<Vec<Match>> {
    let select = "SELECT id, title, bug, percent FROM matches JOIN reports ON id = other
                  WHERE report = $1 ORDER BY percent DESC, id LIMIT 20";
    db.rows(sql!(select, report)).await
}

/// How many reports each of `bugs` has.
pub async fn sizes(db: &Db, project: &str, bugs: Vec<i64>) -> Result<HashMap<i64, i64>> {
    #[derive(Deserialize)]
    struct Size {
        bug: i64,
        size: i64,
    }
    let select = "SELECT bug, COUNT(*) AS size FROM reports WHERE project = $1 AND bug IN (0";
    let mut select = sql!(select, project);
    bugs.into_iter()
        .for_each(|bug| select.push_with(", ?", bug));
    select.push(") GROUP BY bug");
    let sizes: Vec<Size> = db.rows(select).await?;
    Ok(sizes.iter().map(|it| (it.bug, it.size)).collect())
}
