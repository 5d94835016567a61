//! Keeps the values of a caller's variables out of a result's texts and pictures.

use image::codecs::jpeg::JpegEncoder;

use super::Shot;
use crate::device::Crash;
use crate::geometry::{ScreenBox, ScreenPoint};
use crate::picture::{Area, Picture};
use crate::script::Variables;
use crate::vision::text::folded;
use crate::vision::{ModelError, Scene};

/// A line that shares this many characters in a row with a value shows part of it.
const TELLING: usize = 4;

/// What masked fields draw, beside which a phone shows the last character for a moment.
const MASKS: [char; 4] = ['•', '●', '·', '*'];

const BLANK: image::Rgb<u8> = image::Rgb([128; 3]);
const JPEG_QUALITY: u8 = 75;

/// The values to hide, each with its variable's name, the longest first.
#[derive(Debug, Clone)]
pub(crate) struct Secrets(Vec<(String, String)>);

impl Secrets {
    pub fn new(variables: &Variables) -> Self {
        let mut secrets: Vec<_> = (variables.clone().into_iter())
            .filter(|(_, value)| !value.trim().is_empty())
            .collect();
        secrets.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        Self(secrets)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `text` with each value, as it is or as a URL or JSON spells it, replaced by its name.
    pub fn redact(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (name, value)| {
            let in_form: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            let in_json = serde_json::Value::from(value.as_str()).to_string();
            let spellings = [
                value,
                &in_form,
                &in_form.replace('+', "%20"),
                &in_json[1..in_json.len() - 1],
            ];
            (spellings.iter()).fold(text, |text, it| text.replace(it, &format!("${{{name}}}")))
        })
    }

    /// Whether `text`, which was read from a screen and may be misread or cut, shows part of a value.
    pub fn shows_in(&self, text: &str) -> bool {
        let read = folded(text);
        self.0.iter().any(|(_, value)| {
            let letters: Vec<char> = folded(value).chars().collect();
            let mut parts = letters.windows(TELLING.min(letters.len()).max(1));
            text.contains(value) || parts.any(|part| read.contains(&String::from_iter(part)))
        })
    }

    /// `crash` with each value replaced by its name.
    pub fn redact_crash(&self, crash: &Crash) -> Crash {
        Crash {
            summary: self.redact(&crash.summary),
            trace: self.redact(&crash.trace),
        }
    }

    /// The picture of `scene`, with every line blanked that may show a value.
    pub fn blanked(&self, scene: &Scene) -> Result<Picture, ModelError> {
        let mut picture = scene.picture().clone();
        if !self.is_empty() {
            let lines = scene.lines()?.iter();
            let telling =
                lines.filter(|line| self.shows_in(&line.text) || line.text.contains(MASKS));
            // A keyboard's strip suggests what was typed, and its keys light up.
            let keyboard = scene.keyboard.map(|keys| Area::from(keys.grown(0.0, 48.0)));
            for area in telling.map(|line| line.area).chain(keyboard) {
                for y in area.top as u32..picture.height().min(area.bottom as u32) {
                    (0..picture.width()).for_each(|x| picture.put_pixel(x, y, BLANK));
                }
            }
        }
        Ok(picture)
    }

    /// The same for a report. `None` when its text cannot be read.
    pub fn shot(
        &self,
        scene: &Scene,
        fingers: Vec<Vec<ScreenPoint>>,
        widget: Option<ScreenBox>,
    ) -> Option<Shot> {
        let picture = self.blanked(scene).ok()?;
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)
            .encode_image(&picture)
            .ok()?;
        let (width, height) = picture.dimensions();
        Some(Shot {
            jpeg,
            width,
            height,
            fingers,
            widget,
        })
    }
}
