//! Health, and metrics in Prometheus's text format.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use axum::http::StatusCode;
use serde::Deserialize;

use super::call::Call;
use crate::intake::error::Result;
use crate::intake::store::db::sql;
use crate::intake::store::jobs;

/// The upper bounds of the histogram, in seconds.
const BUCKETS: [f64; 7] = [0.01, 0.03, 0.1, 0.3, 1.0, 10.0, f64::INFINITY];

/// This process's requests, by route and status.
#[derive(Default)]
pub struct Tally(Mutex<BTreeMap<(&'static str, u16), Times>>);

#[derive(Default, Clone)]
struct Times {
    within: [u64; BUCKETS.len()],
    sum: f64,
}

impl Tally {
    pub fn count(&self, route: &'static str, status: StatusCode, took: Duration) {
        let mut all = self.0.lock().expect("counting does not panic");
        let times = all.entry((route, status.as_u16())).or_default();
        times.sum += took.as_secs_f64();
        for (count, bound) in times.within.iter_mut().zip(BUCKETS) {
            *count += u64::from(took.as_secs_f64() <= bound);
        }
    }

    fn lines(&self) -> String {
        const NAME: &str = "reenact_request_seconds";
        let mut text = heading(NAME, "histogram", "Time to the start of an answer.");
        for ((route, status), times) in self.0.lock().expect("counting does not panic").iter() {
            let labels = format!("route=\"{route}\",status=\"{status}\"");
            for (count, bound) in times.within.iter().zip(BUCKETS) {
                let bound = bound.to_string().replace("inf", "+Inf");
                text += &format!("{NAME}_bucket{{{labels},le=\"{bound}\"}} {count}\n");
            }
            text += &format!("{NAME}_sum{{{labels}}} {}\n", times.sum);
            text += &format!(
                "{NAME}_count{{{labels}}} {}\n",
                times.within[BUCKETS.len() - 1]
            );
        }
        text
    }
}

fn heading(name: &str, kind: &str, help: &str) -> String {
    format!("# HELP {name} {help}\n# TYPE {name} {kind}\n")
}

pub async fn health(call: Call) -> Result<&'static str> {
    let any = sql!("SELECT name FROM projects LIMIT 1");
    call.db().row::<String>(any).await?;
    call.front.service.files.check().await.map(|()| "ok\n")
}

/// Labels need no escaping: projects and devices have plain names.
pub async fn render(call: Call) -> Result<String> {
    #[derive(Deserialize)]
    struct Count {
        project: String,
        kind: String,
        count: i64,
    }
    let reports = "SELECT project, state AS kind, COUNT(*) AS count FROM reports GROUP BY 1, 2";
    let replays = "SELECT project, COALESCE(replays.verdict, 'waiting') AS kind, COUNT(*) AS count
                   FROM replays JOIN reports ON reports.id = report GROUP BY 1, 2";
    let mut text = String::new();
    for (name, label, select) in [
        ("reports", "state", reports),
        ("replays", "verdict", replays),
    ] {
        text += &heading(
            &format!("reenact_{name}"),
            "gauge",
            &format!("Stored {name}."),
        );
        for it in call.db().rows::<Count>(sql!(select)).await? {
            let labels = format!("project=\"{}\",{label}=\"{}\"", it.project, it.kind);
            text += &format!("reenact_{name}{{{labels}}} {}\n", it.count);
        }
    }
    text += &heading("reenact_jobs", "gauge", "Jobs that wait or run.");
    for it in jobs::backlog(call.db()).await? {
        text += &format!("reenact_jobs{{queue=\"{}\"}} {}\n", it.queue, it.jobs);
    }
    Ok(text + &call.front.tally.lines())
}
