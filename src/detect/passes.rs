//! The order in which a video is asked what shows its touches: a dot, a cursor, another mark, or nothing.
//!
//! One pass answers for nearly every video. Another is made only when the first finds that the
//! screen is a small part of the picture, or learns a look that must then be searched for.

use std::path::Path;

use super::dots::{Dots, find_dots};
use super::finder::{Finder, Look, Mark, Place, distance};
use super::layout::Layout;
use super::learn::Learner;
use super::model::ModelFinder;
use super::observe::{Next, Observations, observe};
use super::pointer::cursor_path;
use super::reaction::Reactions;
use super::sprite::Sprite;
use super::template::TemplateFinder;
use super::window::View;
use super::{DetectError, Detection, Detector, Indicator, Progress, Sample, cursor, infer};
use crate::geometry::Viewport;
use crate::stats::median;
use crate::vision::runtime_status;

/// A screen narrower than this share of what the first pass assumed is searched again, larger.
const TOO_SMALL: f32 = 0.72;
/// Once dots have faded at this many places, the app's reactions need no more watching.
const DOTS_FOR_CERTAIN: usize = 3;

/// Touches that come before this share of the app's large changes are the video's touches.
const COVERS: f32 = 0.5;
/// A learnt look must show this many touches.
const LEAST_LEARNT: usize = 3;

/// A screen this many times longer than wide is a phone's, and nearly all of those are this wide.
const PHONE_ASPECT: f32 = 1.75;
const PHONE_DP: std::ops::Range<f32> = 345.0..430.0;

/// What one pass gathered.
struct Pass {
    seen: Observations,
    viewports: Vec<Viewport>,
    learner: Learner,
    cursor: Option<Vec<Sample>>,
    /// The screen's shorter side, when the pass took it for larger than it is.
    underrated_side: Option<f32>,
}

/// Finds every finger in the video at `path`. With `keep_frames`, also fills [`Observations::reel`].
pub fn detect_touches(
    path: &Path,
    detector: Detector,
    keep_frames: bool,
    progress: Progress<'_>,
) -> Result<Detection, DetectError> {
    let mut pass = first_pass(path, detector, None, keep_frames, progress)?;
    let side = pass.underrated_side;
    if side.is_some() {
        pass = first_pass(path, detector, side, keep_frames, progress)?;
    }
    let Pass {
        seen,
        viewports,
        learner,
        cursor,
        ..
    } = pass;
    let mut found = Detection {
        detector: if uses_model(detector) {
            Detector::Model
        } else {
            Detector::Template
        },
        indicator: Indicator::None,
        indicator_size: 0.0,
        short_side_dp: None,
        tracks: Vec::new(),
        unexplained: Vec::new(),
        seen,
        viewports,
    };
    let coverage = |dots: &Dots, found: &Detection| {
        let touches: Vec<_> = dots
            .tracks
            .iter()
            .map(|track| [track.down().at, track.up().at])
            .collect();
        infer::coverage(&touches, &found.seen, &found.viewports)
    };
    let mut dots = find_dots(&found.seen, &found.viewports, found.detector);
    if dots.as_ref().is_none_or(|dots| !dots.certain)
        && let Some(path) = cursor
    {
        let tracks = cursor::mouse_touches(&path, &found.seen, &found.viewports);
        found.seen.cursor = path;
        return Ok(Detection {
            indicator: Indicator::Cursor,
            tracks,
            ..found
        });
    }
    // Another mark can pass for the dot now and then, so a dot that explains little does not end the search.
    if let Some(dots) = dots.take_if(|dots| coverage(dots, &found) >= COVERS) {
        return Ok(with_dots(found, Indicator::Dot, dots));
    }
    for (sprite, times) in learner.looks() {
        let glimpses: Vec<_> = times.into_iter().map(|time| [time; 2]).collect();
        if infer::coverage(&glimpses, &found.seen, &found.viewports) < 0.4 * COVERS {
            continue;
        }
        let finder = || Ok(Box::new(TemplateFinder::only(vec![sprite])) as Box<dyn Finder>);
        let seen = observe(
            path,
            side,
            false,
            finder,
            &mut |_, _| Ok(Next::Anything),
            progress,
        )?;
        let learnt = find_dots(&seen, &found.viewports, Detector::Template)
            .filter(|dots| dots.tracks.len() >= LEAST_LEARNT);
        if let Some(learnt) = learnt.filter(|dots| coverage(dots, &found) >= COVERS) {
            if dots
                .as_ref()
                .is_some_and(|dots| dots.certain && dots.tracks.len() >= learnt.tracks.len())
            {
                break;
            }
            found.seen.sightings = seen.sightings;
            return Ok(with_dots(found, Indicator::Custom, learnt));
        }
    }
    if let Some(dots) = dots {
        return Ok(with_dots(found, Indicator::Dot, dots));
    }
    (found.tracks, found.unexplained) = infer::infer_touches(&found.seen, &found.viewports);
    Ok(found)
}

fn with_dots(found: Detection, indicator: Indicator, dots: Dots) -> Detection {
    Detection {
        indicator,
        indicator_size: dots.size,
        short_side_dp: short_side_dp(&dots, &found.viewports[0]),
        tracks: dots.tracks,
        ..found
    }
}

/// Android's two sizes of dot look much alike on white. Where only the other size gives a tall
/// screen the width that nearly all phones have, it is that one.
fn short_side_dp(dots: &Dots, viewport: &Viewport) -> Option<f32> {
    let width = |look: Look| look.diameter_dp().map(|dp| dp / dots.size);
    let (seen, rect) = (width(dots.look)?, viewport.rect);
    let tall = rect.width.max(rect.height) > PHONE_ASPECT * rect.short_side();
    let mut widths = [dots.look, Look::Flat, Look::Legacy]
        .into_iter()
        .filter_map(width);
    Some(
        widths
            .find(|dp| tall && PHONE_DP.contains(dp))
            .unwrap_or(seen),
    )
}

fn uses_model(detector: Detector) -> bool {
    match detector {
        Detector::Auto => runtime_status().is_ok(),
        chosen => chosen == Detector::Model,
    }
}

/// Android's dot as this video shows it, from the first few that land on a calm screen.
fn android_look(path: &Path, side: Option<f32>) -> Result<Vec<Sprite>, DetectError> {
    let mut landed: Vec<Mark> = Vec::new();
    let alike = |landed: &[Mark], mark: &Mark| -> Vec<Mark> {
        landed
            .iter()
            .filter(|other| (other.diameter / mark.diameter).ln().abs() < 0.1)
            .copied()
            .collect()
    };
    let mut watcher = |view: View<'_>, marks: &[Mark]| {
        let clear = marks
            .iter()
            .filter(|mark| mark.score > 0.9 && mark.opacity > 0.85 && view.now.changed() < 0.2);
        let fresh: Vec<Mark> = clear
            .filter(|mark| {
                landed
                    .iter()
                    .all(|old| distance(old.place, mark.place) > 3.0)
            })
            .copied()
            .collect();
        landed.extend(fresh.iter().filter(|_| marks.len() <= 3));
        let unsettled = landed.len() < 100
            && fresh
                .iter()
                .all(|mark| alike(&landed, mark).len() < 2 * DOTS_FOR_CERTAIN);
        Ok(if unsettled {
            Next::Anything
        } else {
            Next::Stop
        })
    };
    observe(
        path,
        side,
        false,
        || Ok(Box::new(TemplateFinder::any_android())),
        &mut watcher,
        &|_, _| {},
    )?;
    let usual = landed
        .iter()
        .map(|mark| alike(&landed, mark))
        .max_by_key(Vec::len)
        .unwrap_or_default();
    let legacy = 2 * usual
        .iter()
        .filter(|mark| mark.look == Look::Legacy)
        .count()
        >= usual.len();
    let sprites = median(usual.iter().map(|mark| mark.diameter))
        .into_iter()
        .flat_map(Sprite::android);
    Ok(sprites
        .filter(|sprite| (sprite.look == Look::Legacy) == legacy)
        .collect())
}

fn first_pass(
    path: &Path,
    detector: Detector,
    side: Option<f32>,
    keep_frames: bool,
    progress: Progress<'_>,
) -> Result<Pass, DetectError> {
    let finder = || {
        Ok(match uses_model(detector) {
            true => Box::new(ModelFinder::load()?) as Box<dyn Finder>,
            false => Box::new(TemplateFinder::only(android_look(path, side)?)),
        })
    };
    let (mut layout, mut reactions, mut learner) = (None, Reactions::default(), Learner::default());
    let (mut faded, mut had_bars) = (Vec::<Place>::new(), false);
    let mut watcher = |view: View<'_>, marks: &[Mark]| {
        if faded.len() < DOTS_FOR_CERTAIN {
            let fading =
                |mark: &&Mark| mark.look != Look::Cursor && mark.score > 0.97 && mark.opacity < 0.7;
            let fresh = marks
                .iter()
                .filter(fading)
                .find(|mark| faded.iter().all(|place| distance(*place, mark.place) > 8.0));
            faded.extend(fresh.map(|mark| mark.place));
            reactions.watch(view, marks);
            learner.watch(view);
        }
        had_bars |= view.now.inset.is_some();
        layout
            .get_or_insert_with(|| Layout::new(uses_model(detector)))
            .watch(view)?;
        Ok(if faded.len() < DOTS_FOR_CERTAIN {
            Next::Anything
        } else {
            Next::DotsOnly
        })
    };
    let mut seen = observe(path, side, keep_frames, finder, &mut watcher, progress)?;
    seen.reactions = reactions.list;
    let certain = seen
        .sightings
        .iter()
        .filter(|s| s.look != Look::Cursor && s.score > 0.95);
    let touches: Vec<_> = certain
        .map(|sighting| (seen.time(sighting), sighting.point))
        .collect();
    let cursor = cursor_path(&seen);
    let viewports =
        layout
            .expect("a video has a frame")
            .viewports(&seen, &touches, cursor.is_some());
    let (side, assumed) = (
        viewports[0].rect.short_side(),
        seen.size[0].min(seen.size[1]) as f32,
    );
    let underrated_side = (!had_bars && side < TOO_SMALL * assumed).then_some(side);
    Ok(Pass {
        seen,
        viewports,
        learner,
        cursor,
        underrated_side,
    })
}
