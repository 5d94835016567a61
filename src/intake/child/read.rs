//! An upload → its script, key frames and timeline.

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Failure;
use crate::convert::{
    Analysis, Conversion, DetectError, Detector, Indicator, Secret, WriteError, analyze,
};
use crate::geometry::{Rotation, ScreenPoint, VideoPoint, Viewport};
use crate::gesture::TouchTrack;
use crate::intake::store::reports::UPLOAD;
use crate::intake::store::steps::{Blank, MOST_STEPS, SCRIPT, Timeline};

const NO_TOUCHES: &str = "No touches show in this recording. Turn on “Show taps”, record the entire \
                          screen rather than one app, and send the new recording.";
const GUESSED: &str = "This recording does not show where you touched, so these steps are guesses. \
                       With “Show taps” turned on they would be exact.";

/// What a recording shows. The script is in [`SCRIPT`].
#[derive(Serialize, Deserialize)]
pub struct Read {
    pub has_touches: bool,
    pub advice: Option<String>,
    pub timeline: Timeline,
}

impl From<DetectError> for Failure {
    fn from(error: DetectError) -> Self {
        match error {
            DetectError::Video(error) => error.into(),
            DetectError::Model(error) => error.into(),
        }
    }
}

pub fn run(app: Option<String>, max_seconds: u64) -> Result<Read, Failure> {
    // A file may lie about its length, so the frames' own times count too.
    let (longest, too_long) = (Duration::from_secs(max_seconds), Cell::new(false));
    let analysis = analyze(Path::new(UPLOAD), Detector::Auto, &|done, stated| {
        if done.max(stated.unwrap_or_default()) > longest {
            too_long.set(true);
            crate::interrupt::request();
        }
    });
    if too_long.get() || (analysis.as_ref()).is_ok_and(|it| it.seen.length > longest) {
        return Err(Failure::Refused(format!(
            "the video is longer than the limit of {max_seconds} seconds; cut it to the part that shows the bug"
        )));
    }
    let analysis = analysis?;
    let mut conversion = Conversion::new(&analysis, app.as_deref(), &|_, _| {})?;
    // With no text read, a masked field may have gone unseen.
    if let Some(error) = conversion.unread.take() {
        return Err(error.into());
    }
    if conversion.script.steps.len() > MOST_STEPS {
        return Err(Failure::Refused(format!(
            "the video shows more than {MOST_STEPS} steps; cut it to the part that shows the bug"
        )));
    }
    match conversion.save(Path::new(SCRIPT), true, &|_, _| {}) {
        Err(WriteError::Video(error)) => return Err(error.into()),
        saved => saved.map_err(|error| Failure::Later(error.to_string()))?,
    }
    let has_touches = conversion.has_touches();
    let advice = match analysis.indicator {
        _ if !has_touches => Some(NO_TOUCHES),
        Indicator::None => Some(GUESSED),
        _ => None,
    };
    Ok(Read {
        has_touches,
        advice: advice.map(str::to_owned),
        timeline: timeline(&analysis, conversion.secrets()),
    })
}

fn timeline(analysis: &Analysis, secrets: &[Secret]) -> Timeline {
    let size = analysis.seen.size.map(|side| side as f32);
    let blanks = Vec::from_iter(secrets.iter().flat_map(|secret| blanks(analysis, secret)));
    let way = |finger: &TouchTrack| {
        let samples = finger.samples.iter();
        let exact = samples.map(|it| {
            [
                it.at.as_secs_f32(),
                it.point.x / size[0],
                it.point.y / size[1],
            ]
        });
        Vec::from_iter(exact.map(|sample| sample.map(|it| (it * 1000.0).round() / 1000.0)))
    };
    let is_hidden = |&[time, x, y]: &[f32; 3]| {
        blanks.iter().any(|Blank { seconds, area }| {
            let within = |value, from, to| (from..=to).contains(&value);
            within(time, seconds[0], seconds[1])
                && within(x, area[0], area[2])
                && within(y, area[1], area[3])
        })
    };
    let gestures = analysis.gestures.iter().filter(|it| !it.on_recorder);
    let ways = gestures.flat_map(|gesture| &gesture.fingers).map(way);
    Timeline {
        seconds: analysis.seen.length.as_secs_f32(),
        touches: ways.filter(|way| !way.iter().any(is_hidden)).collect(),
        blanks,
    }
}

/// Where `secret` lies in the video, under each viewport that holds while it shows.
fn blanks(analysis: &Analysis, secret: &Secret) -> Vec<Blank> {
    let (seen, mut blanks) = (&analysis.seen, Vec::new());
    // A frame is blanked for as long as it shows.
    let [first, last] = [secret.start, secret.end].map(|time| seen.span(seen.showing(time)));
    let later = analysis.viewports.iter();
    let later = later.filter(|it| (first.start..last.end).contains(&it.since));
    for viewport in later.chain([analysis.viewport(first.start)]) {
        for area in &secret.areas {
            let [a, b] = [area.top_left, area.bottom_right].map(|it| in_video(viewport, it));
            let [width, height] = seen.size.map(|side| side as f32);
            let [xs, ys] = [
                [a.x, b.x].map(|x| x / width),
                [a.y, b.y].map(|y| y / height),
            ];
            blanks.push(Blank {
                seconds: [first.start, last.end.min(seen.length)].map(|it| it.as_secs_f32()),
                area: [
                    xs[0].min(xs[1]),
                    ys[0].min(ys[1]),
                    xs[0].max(xs[1]),
                    ys[0].max(ys[1]),
                ],
            });
        }
    }
    blanks
}

/// The inverse of [`Viewport::locate`].
fn in_video(viewport: &Viewport, ScreenPoint { x, y }: ScreenPoint) -> VideoPoint {
    let (x, y) = match viewport.turn {
        Rotation::R0 => (x, y),
        Rotation::R90 => (1.0 - y, x),
        Rotation::R180 => (1.0 - x, 1.0 - y),
        Rotation::R270 => (y, 1.0 - x),
    };
    VideoPoint {
        x: viewport.rect.x + x * viewport.rect.width,
        y: viewport.rect.y + y * viewport.rect.height,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::VideoRect;

    proptest::proptest! {
        #[test]
        fn a_place_in_the_video_locates_back(x in 0.0..1.0f32, y in 0.0..1.0f32, quarters in 0..4) {
            let viewport = Viewport {
                since: Duration::ZERO,
                rect: VideoRect { x: 40.0, y: 10.0, width: 300.0, height: 700.0 },
                turn: Rotation::from_quarters(quarters),
            };
            let back = viewport.locate(in_video(&viewport, ScreenPoint { x, y }));
            proptest::prop_assert!((back.x - x).abs() + (back.y - y).abs() < 1e-4);
        }
    }
}
