//! `reenact locate`: finds on one screenshot the widget touched on another.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use reenact::geometry::ScreenPoint;
use reenact::locate::locate;
use reenact::picture::{self, Picture};
use reenact::vision::Scene;
use serde_json::json;

use super::Answer;

#[derive(clap::Args)]
pub struct Args {
    /// The screenshot that was touched: PNG, JPEG or WebP
    source: PathBuf,
    /// The touch, in the source's pixels
    #[arg(value_name = "X,Y", value_parser = parse_point, allow_hyphen_values = true)]
    point: [f32; 2],
    /// The screenshot to search
    target: PathBuf,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

fn parse_point(text: &str) -> Result<[f32; 2], &'static str> {
    let numbers = text
        .split_once(',')
        .map(|(x, y)| (x.trim().parse(), y.trim().parse()));
    match numbers {
        Some((Ok(x), Ok(y))) => Ok([x, y]),
        _ => Err("give two numbers of pixels, as in 540,1200"),
    }
}

fn read(path: &Path) -> anyhow::Result<Picture> {
    picture::read(path).with_context(|| {
        format!(
            "cannot read {} as a PNG, JPEG or WebP picture of at most 8192 px a side",
            path.display()
        )
    })
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let open = |path| {
        read(path).map(|picture| {
            (
                Scene::new(&picture, None),
                [picture.width() as f32, picture.height() as f32],
            )
        })
    };
    let (source, target) = rayon::join(|| open(&args.source), || open(&args.target));
    let ((source, [width, height]), (target, size), [x, y]) = (source?, target?, args.point);
    ensure!(
        (0.0..=width).contains(&x) && (0.0..=height).contains(&y),
        "{x},{y} lies outside {}, which is {width}x{height}",
        args.source.display()
    );
    let found = locate(
        &source,
        ScreenPoint {
            x: x / width,
            y: y / height,
        },
        &target,
    )?;
    let pixels = |point: ScreenPoint| [point.x * size[0], point.y * size[1]].map(|at| at as u32);
    let answer = match (found, args.json) {
        (None, true) => json!({"point": null}).to_string(),
        (None, false) => "not there".to_owned(),
        (Some(found), true) => {
            let corners = [found.bounds.top_left, found.bounds.bottom_right].map(pixels);
            let score = (f64::from(found.score) * 100.0).round() / 100.0;
            json!({"point": pixels(found.point), "box": corners.concat(), "evidence": found.evidence, "score": score}).to_string()
        }
        (Some(found), false) => {
            let [x, y] = pixels(found.point);
            format!("{x},{y} by its {}", found.evidence)
        }
    };
    writeln!(stdout(), "{answer}")?;
    Ok(if found.is_some() {
        Answer::Yes
    } else {
        Answer::No
    })
}
