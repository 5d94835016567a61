//! What a replay found → one .tar.gz archive with all that it takes to look into a bad replay.

use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{crashes, write_html, write_json, write_text};
use crate::replay::{RunResult, Summary};
use crate::script::printable;

/// Writes the reports, the script, the versions, and each run's screens, hierarchy and log.
/// It adds nothing to `summary` but versions, so it holds no variable's value either.
pub fn write_bundle(summary: &Summary, path: &Path) -> io::Result<()> {
    let file = GzEncoder::new(File::create(path)?, Compression::fast());
    let mut archive = tar::Builder::new(file);
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let mut add = |name: &str, bytes: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_mtime(now);
        archive.append_data(&mut header, format!("reenact-bundle/{name}"), bytes)
    };
    let (mut html, mut text, mut json) = (Vec::new(), Vec::new(), Vec::new());
    write_html(summary, &mut html)?;
    write_text(summary, &mut text)?;
    write_json(summary, &mut json)?;
    add("report.html", &html)?;
    add("report.txt", &text)?;
    add("result.json", &json)?;
    add("script.replay.yaml", summary.source.as_bytes())?;
    add("versions.txt", versions(summary).as_bytes())?;
    for (target_number, target) in (1..).zip(&summary.targets) {
        for (number, run) in (1..).zip(&target.runs) {
            for (name, bytes) in files(run) {
                add(
                    &format!("target-{target_number}/run-{number}/{name}"),
                    &bytes,
                )?;
            }
        }
    }
    archive.into_inner()?.finish().map(drop)
}

fn files(run: &RunResult) -> Vec<(String, Vec<u8>)> {
    let shots = run.steps.iter().flat_map(|step| {
        [("recorded", &step.recorded), ("replayed", &step.replayed)]
            .map(|(side, shot)| (format!("{:02}-{side}.jpg", step.number), shot))
    });
    let shots = (shots.chain([("last.jpg".to_owned(), &run.last_screen)]))
        .filter_map(|(name, shot)| Some((name, shot.as_ref()?.jpeg.clone())));
    let traces = crashes(run).map(|(crash, trace)| format!("{crash}\n{trace}\n"));
    let texts = [
        ("hierarchy.txt", run.hierarchy.clone()),
        ("log.txt", run.log.clone()),
        ("crashes.txt", traces.reduce(|all, next| all + &next)),
    ];
    let texts = (texts.into_iter()).filter_map(|(name, text)| Some((name.into(), text?.into())));
    shots.chain(texts).collect()
}

fn versions(summary: &Summary) -> String {
    let mut text = format!("reenact {} on {OS} {ARCH}\n", env!("CARGO_PKG_VERSION"));
    for (number, target) in (1..).zip(&summary.targets) {
        text += &format!("target-{number}: {}\n", printable(&target.name));
        if let Some(run) = target.runs.first() {
            let described = serde_json::json!({"device": run.device, "screen": run.screen});
            text += &format!("  {described}\n");
        }
    }
    text
}
