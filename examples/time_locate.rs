//! Times `locate` in a warm process, from two decoded pictures, on a folder with a `cases.jsonl`.
//!
//! `cargo run --release --example time_locate -- FOLDER`

use std::path::PathBuf;

use anyhow::Context;
use reenact::geometry::ScreenPoint;
use reenact::vision::Scene;
use reenact::{locate::locate, picture};

#[derive(serde::Deserialize)]
struct Case {
    source: PathBuf,
    point: [f32; 2],
    target: PathBuf,
}

/// The CPU time of this thread, on which all the work is done. Linux only.
fn cpu_ms() -> anyhow::Result<f64> {
    let counters = std::fs::read_to_string("/proc/thread-self/schedstat")?;
    Ok(counters
        .split(' ')
        .next()
        .unwrap_or_default()
        .parse::<f64>()?
        / 1e6)
}

fn main() -> anyhow::Result<()> {
    let folder = PathBuf::from(
        std::env::args_os()
            .nth(1)
            .context("name a folder of cases")?,
    );
    let mut times = Vec::new();
    for line in std::fs::read_to_string(folder.join("cases.jsonl"))?.lines() {
        let case: Case = serde_json::from_str(line)?;
        let (source, target) = (
            picture::read(&folder.join(case.source))?,
            picture::read(&folder.join(case.target))?,
        );
        let at = ScreenPoint {
            x: case.point[0] / source.width() as f32,
            y: case.point[1] / source.height() as f32,
        };
        let start = cpu_ms()?;
        locate(&Scene::new(&source, None), at, &Scene::new(&target, None))?;
        times.push(cpu_ms()? - start);
    }
    times.sort_by(f64::total_cmp);
    for percent in [50, 90, 99] {
        println!(
            "p{percent}: {:.0} ms of CPU",
            times[times.len() * percent / 100]
        );
    }
    Ok(())
}
