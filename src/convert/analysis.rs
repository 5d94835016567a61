//! A video → its gestures, and what is known of its screen.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::recorder;
use crate::detect::{
    DetectError, Detector, Indicator, Observations, Progress, TouchTrack, detect_touches,
};
use crate::geometry::{BASE_DENSITY, Viewport};
use crate::gesture::{Gesture, classify_gestures};
use crate::touch::RecordedScreen;

/// What a recording shows.
#[derive(Debug, Clone)]
pub struct Analysis {
    /// The video's file.
    pub video: PathBuf,
    /// Its size, its length, where it broke off, and what each frame showed.
    pub seen: Observations,
    /// The detector that ran: never `Auto`.
    pub detector: Detector,
    /// What shows the touches.
    pub indicator: Indicator,
    /// The indicator's diameter over the screen's shorter side; zero without one.
    pub indicator_size: f32,
    /// The screen's shorter side in dp, where it is known.
    pub short_side_dp: Option<f32>,
    /// Where the phone's screen lies. The first holds from the start.
    pub viewports: Vec<Viewport>,
    /// The gestures, in the order of their start.
    pub gestures: Vec<Gesture>,
    /// In a video without an indicator, when the screen changed with nothing to explain it.
    pub unexplained: Vec<Duration>,
}

/// Reads the video at `path`, in time that is close to the time of decoding it. The frames that
/// a script may need go to a nameless temporary file, which lasts as long as the result.
pub fn analyze(
    path: &Path,
    detector: Detector,
    progress: Progress<'_>,
) -> Result<Analysis, DetectError> {
    read(path, detector, true, progress)
}

/// As [`analyze`], but keeps no frames, so a conversion would have to decode them again.
pub fn skim(
    path: &Path,
    detector: Detector,
    progress: Progress<'_>,
) -> Result<Analysis, DetectError> {
    read(path, detector, false, progress)
}

fn read(
    path: &Path,
    detector: Detector,
    keep_frames: bool,
    progress: Progress<'_>,
) -> Result<Analysis, DetectError> {
    let found = detect_touches(path, detector, keep_frames, progress)?;
    let mut analysis = Analysis {
        video: path.to_owned(),
        seen: found.seen,
        detector: found.detector,
        indicator: found.indicator,
        indicator_size: found.indicator_size,
        short_side_dp: found.short_side_dp,
        viewports: found.viewports,
        gestures: Vec::new(),
        unexplained: found.unexplained,
    };
    analysis.set_tracks(found.tracks);
    recorder::mark_controls(&mut analysis);
    Ok(analysis)
}

impl Analysis {
    /// Replaces the gestures with those that `tracks` make, as when a kernel log knows better.
    pub fn set_tracks(&mut self, tracks: Vec<TouchTrack>) {
        self.gestures = classify_gestures(tracks, |time| self.px_per_dp(time));
    }

    /// Where the screen lies at `time`.
    pub fn viewport(&self, time: Duration) -> &Viewport {
        Viewport::at(&self.viewports, time)
    }

    /// Video pixels in one dp at `time`.
    pub fn px_per_dp(&self, time: Duration) -> f32 {
        self.viewport(time).rect.short_side() / self.screen().size_dp(false)[0]
    }

    /// The phone's screen at the start, in the video's pixels.
    pub fn screen(&self) -> RecordedScreen {
        let [width, height] = self.viewports[0].size();
        RecordedScreen {
            width: width.round() as u32,
            height: height.round() as u32,
            density: self
                .short_side_dp
                .map(|dp| BASE_DENSITY * width.min(height) / dp),
        }
    }

    /// What `reenact analyze --json` prints.
    pub fn to_json(&self) -> String {
        let mut value = json!({
            "width": self.seen.size[0],
            "height": self.seen.size[1],
            "duration": self.seen.length.as_secs_f64(),
            "broke_off": self.seen.broke_off.map(|at| at.as_secs_f64()),
            "detector": self.detector,
            "indicator": self.indicator,
            "short_side_dp": self.short_side_dp.map(f32::round),
            "viewports": self.viewports,
            "gestures": self.gestures,
            "unexplained": self.unexplained.iter().map(Duration::as_secs_f64).collect::<Vec<_>>(),
        });
        round_to_thousandths(&mut value);
        value.to_string()
    }
}

fn round_to_thousandths(value: &mut serde_json::Value) {
    use serde_json::Value::{Array, Number, Object};
    match value {
        Array(items) => items.iter_mut().for_each(round_to_thousandths),
        Object(fields) => fields.values_mut().for_each(round_to_thousandths),
        Number(number) if number.is_f64() => {
            *value = json!(number.as_f64().map(|n| (n * 1000.0).round() / 1000.0))
        }
        _ => {}
    }
}
