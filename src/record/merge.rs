//! What the device said during a recording + what the video shows → exact gestures on the video's clock.

use std::time::{Duration, Instant};

use super::getevent::Contact;
use crate::convert::Analysis;
use crate::device::adb;
use crate::geometry::{
    BASE_DENSITY, Rotation, VideoPoint, VideoRect, Viewport, seconds_between, shifted,
};
use crate::gesture::{Sample, TouchTrack};

/// The most seconds by which our idea of when the video began can be wrong.
const MAX_CLOCK_ERROR: f32 = 1.5;

/// Dots that agree on that error to within this many seconds confirm each other: a few frames.
const AGREEMENT: f32 = 0.07;

/// How near a dot must land to a contact to be the same touch. A fling moves before it is drawn.
const SAME_PLACE_DP: f32 = 30.0;

/// What is known about a saved recording beyond its pictures.
#[derive(Debug, Clone)]
pub struct Recording {
    /// About when the first frame was shown.
    pub(super) began: Instant,
    pub(super) part_starts: Vec<Duration>,
    pub(super) contacts: Vec<Contact>,
    /// Each shape that the screen had, and from about when. Never empty.
    pub(super) viewports: Vec<(Instant, adb::Viewport)>,
    pub(super) density: f32,
}

impl Recording {
    /// Gives `analysis` of the saved video the true density and screen, and the kernel's touches
    /// if it saw any. Returns how many those are.
    pub fn refine(&self, analysis: &mut Analysis) -> usize {
        let [width, height] = self.viewports[0].1.size;
        analysis.short_side_dp = Some(width.min(height) as f32 * BASE_DENSITY / self.density);
        analysis.viewports = self.places_in_video(analysis);

        let gestures = std::mem::take(&mut analysis.gestures);
        let mut seen: Vec<TouchTrack> = gestures
            .into_iter()
            .flat_map(|gesture| gesture.fingers)
            .collect();
        seen.sort_by_key(|track| track.down().at);
        let contacts = self
            .contacts
            .iter()
            .filter(|contact| contact.lift > self.began);
        let rough: Vec<Vec<Sample>> = contacts
            .map(|contact| self.samples(contact, analysis.seen.size))
            .collect();
        let part = |samples: &Vec<Sample>| {
            self.part_starts
                .partition_point(|start| *start <= samples[0].at)
        };
        let mut exact = Vec::new();
        // Each part has an error of its own.
        for touches in rough.chunk_by(|a, b| part(a) == part(b)) {
            let error = clock_error(touches, &seen, |time| {
                SAME_PLACE_DP * analysis.px_per_dp(time)
            });
            let on_time = |sample: &Sample| Sample {
                at: shifted(sample.at, error),
                ..*sample
            };
            exact.extend(
                touches
                    .iter()
                    .map(|samples| TouchTrack::exact(samples.iter().map(on_time).collect())),
            );
        }
        exact.sort_by_key(|track| track.down().at);
        let count = exact.len();
        analysis.set_tracks(if count > 0 { exact } else { seen });
        count
    }

    /// The screen's places, each from the moment the picture shows it where that was seen.
    fn places_in_video(&self, analysis: &Analysis) -> Vec<Viewport> {
        let mut places: Vec<Viewport> = Vec::new();
        for (since, viewport) in &self.viewports {
            let rect = fitted(viewport, analysis.seen.size);
            let rough = since.saturating_duration_since(self.began);
            let since = match places.last() {
                None => Duration::ZERO,
                Some(last) if last.rect == rect => continue,
                Some(last) => {
                    let mut changes = analysis.viewports.iter().map(|seen| seen.since);
                    let near = |at: &Duration| {
                        *at > last.since && seconds_between(*at, rough).abs() < MAX_CLOCK_ERROR
                    };
                    changes.find(near).unwrap_or(rough.max(last.since))
                }
            };
            places.push(Viewport {
                since,
                rect,
                turn: Rotation::R0,
            });
        }
        places
    }

    /// The contact in the pixels of a video of `size`, timed by our own clock.
    fn samples(&self, contact: &Contact, size: [u32; 2]) -> Vec<Sample> {
        let shapes_so_far = self
            .viewports
            .partition_point(|(since, _)| *since <= contact.path[0].0);
        let viewport = &self.viewports[shapes_so_far.max(1) - 1].1;
        let rect = fitted(viewport, size);
        let scale = rect.width / viewport.size[0] as f32;
        let sample = |(at, raw): (Instant, [i32; 2])| {
            let point = contact.screen.point(viewport, raw);
            Sample {
                at: at.saturating_duration_since(self.began),
                point: VideoPoint {
                    x: rect.x + point.x * scale,
                    y: rect.y + point.y * scale,
                },
            }
        };
        contact.path.iter().copied().map(sample).collect()
    }
}

/// Where `screenrecord` draws the screen: upright, as large as fits, and centred.
fn fitted(viewport: &adb::Viewport, video: [u32; 2]) -> VideoRect {
    let [[width, height], [video_width, video_height]] =
        [viewport.size, video].map(|size| size.map(|side| side as f32));
    let scale = (video_width / width).min(video_height / height);
    let (width, height) = (width * scale, height * scale);
    VideoRect {
        x: (video_width - width) / 2.0,
        y: (video_height - height) / 2.0,
        width,
        height,
    }
}

/// The seconds to add to `touches` so that most of them land when a dot does, and none later:
/// the frame before a step must not show its dot. Zero when no dot matches.
/// `seen` is in the order of landing.
fn clock_error(
    touches: &[Vec<Sample>],
    seen: &[TouchTrack],
    reach: impl Fn(Duration) -> f32,
) -> f32 {
    let mut errors = Vec::new();
    for touch in touches.iter().map(|samples| samples[0]) {
        let error = |dot: &TouchTrack| seconds_between(touch.at, dot.down().at);
        let from = seen.partition_point(|dot| error(dot) < -MAX_CLOCK_ERROR);
        let soon = seen[from..]
            .iter()
            .take_while(|dot| error(dot) <= MAX_CLOCK_ERROR);
        let near = |dot: &&TouchTrack| touch.point.distance(dot.down().point) <= reach(touch.at);
        errors.extend(soon.filter(near).map(error));
    }
    errors.sort_by(f32::total_cmp);
    let below = |limit: f32| errors.partition_point(|error| *error < limit);
    let support = |least: f32| below(least + AGREEMENT) - below(least);
    let better = |a: &f32, b: &f32| {
        support(*a)
            .cmp(&support(*b))
            .then(b.abs().total_cmp(&a.abs()))
    };
    errors.iter().copied().max_by(better).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn taps_on_one_button_find_their_own_dots(error in -1.0..1.0_f32, gaps in prop::collection::vec(0.15..0.6_f32, 1..8)) {
            let tap = |seconds: f32| vec![Sample { at: Duration::from_secs_f32(seconds), point: VideoPoint { x: 9.0, y: 9.0 } }];
            let times: Vec<f32> = (0..=gaps.len()).map(|count| 2.0 + gaps[..count].iter().sum::<f32>()).collect();
            let touches: Vec<_> = times.iter().map(|&time| tap(time)).collect();
            // A dot shows on the next frame of 30 a second.
            let dot = |time: &f32| TouchTrack::exact(tap(((time + error) * 30.0).ceil() / 30.0));
            let found = clock_error(&touches, &times.iter().map(dot).collect::<Vec<_>>(), |_| 5.0);
            prop_assert!((-0.001..0.034).contains(&(found - error)), "{found}");
        }
    }
}
