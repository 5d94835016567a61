//! A picture → the lines of text in it, by PP-OCRv6. The models are loaded when first needed.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use ndarray::Axis;
use rayon::prelude::*;

use super::{ModelError, Network, ops};
use crate::picture::{Area, Picture, Plane};

/// The finder sees the screen with this many pixels along its shorter side. Fewer lose small print.
const FINDER_SIDE: f32 = 384.0;
/// The finder's input is a multiple of this each way.
const FINDER_BLOCK: usize = 32;
/// A pixel is in the core of a line above this probability.
const IN_LINE: f32 = 0.3;
/// A core is its line shrunk on all sides by about this times its area over its perimeter.
const SHRINKAGE: f32 = 1.6;
/// The height at which the reader takes a line, and the widths that it is given.
const READER_HEIGHT: usize = 48;
const READER_WIDTHS: (usize, usize) = (16, 2400);

/// The most threads that read text at once. Each loads a network of its own.
pub(crate) const READERS: usize = 4;

/// One line of text.
#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    /// Its place in the picture.
    pub area: Area,
    /// What it says; empty when there is no text.
    pub text: String,
    /// The mean probability of its characters.
    pub confidence: f32,
    /// For each character, the column of the picture at which it was read. That lies within the
    /// character, near its left.
    pub lefts: Vec<f32>,
}

/// A network's file, and those of its copies that no thread is using.
struct Model {
    file: &'static str,
    idle: Mutex<Vec<(Network, Vec<char>)>>,
}

static FINDER: Model = Model::new("PP-OCRv6_det_small.onnx");
static READER: Model = Model::new("PP-OCRv6_rec_small.onnx");

impl Model {
    const fn new(file: &'static str) -> Self {
        Self {
            file,
            idle: Mutex::new(Vec::new()),
        }
    }

    fn path(&self) -> PathBuf {
        let installed = || super::onnx::installed().join("text");
        std::env::var_os("REENACT_TEXT_MODELS")
            .map_or_else(installed, PathBuf::from)
            .join(self.file)
    }

    fn missing(&self, error: std::io::Error) -> ModelError {
        ModelError::Text(format!("{}: {error}", self.path().display()))
    }

    /// Lends `work` the network and the characters of its classes.
    fn with<T>(
        &self,
        work: impl FnOnce(&mut Network, &[char]) -> Result<T, ModelError>,
    ) -> Result<T, ModelError> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let (mut network, alphabet) = match spare {
            Some(loaded) => loaded,
            None => {
                let network = Network::load(
                    &std::fs::read(self.path()).map_err(|error| self.missing(error))?,
                )?;
                let listed = network.metadata("character")?.unwrap_or_default();
                // Class 0 is "nothing here", and the last is the space.
                let letters = listed
                    .lines()
                    .map(|line| line.chars().next().unwrap_or(' '));
                (
                    network,
                    [' '].into_iter().chain(letters).chain([' ']).collect(),
                )
            }
        };
        let result = work(&mut network, &alphabet);
        idle().push((network, alphabet));
        result
    }
}

/// Checks that the text models are installed.
pub fn models_status() -> Result<(), ModelError> {
    [&FINDER, &READER].into_iter().try_for_each(|model| {
        model
            .path()
            .metadata()
            .map(drop)
            .map_err(|error| model.missing(error))
    })
}

/// Loads the models ahead of their use, which reports any failure.
pub(crate) fn preload() {
    for model in [&READER, &FINDER] {
        let _ = model.with(|_, _| Ok(()));
    }
}

/// `picture` as the networks take it: blue, green and red planes of `size`, from −1 to 1.
/// Its last row and column are repeated to fill them.
fn tensor(picture: &Picture, [width, height]: [usize; 2]) -> Vec<f32> {
    let mut input = Vec::with_capacity(3 * width * height);
    for channel in [2, 1, 0] {
        for y in (0..height as u32).map(|y| y.min(picture.height() - 1)) {
            let columns = (0..width as u32).map(|x| x.min(picture.width() - 1));
            input.extend(columns.map(|x| f32::from(picture[(x, y)][channel]) / 127.5 - 1.0));
        }
    }
    input
}

/// The lines of text `within` a picture of a whole screen, from the top. The cost grows with the area.
pub fn find_lines(picture: &Picture, within: Area) -> Result<Vec<Area>, ModelError> {
    let Some(within) = within.shared_with(Area::of_picture(picture)) else {
        return Ok(Vec::new());
    };
    let scale = FINDER_SIDE / picture.width().min(picture.height()) as f32;
    let size = [within.width(), within.height()]
        .map(|side| (side as f32 * scale.min(2.0)).ceil() as usize);
    let [width, height] = size.map(|side| side.next_multiple_of(FINDER_BLOCK));
    let input = tensor(&ops::resized(picture, within, size), [width, height]);
    let chances = FINDER.with(|network, _| network.run([1, 3, height, width], &input))?;
    let data = chances
        .iter()
        .map(|&chance| u8::from(chance > IN_LINE))
        .collect();
    let cores = ops::blobs(&Plane {
        width,
        height,
        data,
    });
    let line = |(core, _): (Area, usize)| {
        let (across, down) = (core.width() as f32, core.height() as f32);
        let margin = SHRINKAGE * across * down / (2.0 * (across + down));
        let x =
            |x: f32| within.left + (x * within.width() as f32 / size[0] as f32).round() as usize;
        let y =
            |y: f32| within.top + (y * within.height() as f32 / size[1] as f32).round() as usize;
        let grown = Area {
            left: x(core.left as f32 - margin),
            top: y(core.top as f32 - margin),
            right: x(core.right as f32 + margin),
            bottom: y(core.bottom as f32 + margin),
        };
        grown
            .shared_with(within)
            .filter(|_| across.min(down) >= 3.0)
    };
    let mut lines: Vec<Area> = cores.into_iter().filter_map(line).collect();
    lines.sort_by_key(|line| (line.top, line.left));
    Ok(lines)
}

/// Reads `area`, which holds one line and a little margin. The cost grows with the line's length.
pub fn read_line(picture: &Picture, area: Area) -> Result<Line, ModelError> {
    let mut line = Line {
        area,
        text: String::new(),
        confidence: 0.0,
        lefts: Vec::new(),
    };
    let Some(area) = area.shared_with(Area::of_picture(picture)) else {
        return Ok(line);
    };
    let drawn = (area.width() * READER_HEIGHT / area.height()).clamp(1, READER_WIDTHS.1);
    let width = drawn.max(READER_WIDTHS.0).next_multiple_of(8);
    let input = tensor(
        &ops::resized(picture, area, [drawn, READER_HEIGHT]),
        [width, READER_HEIGHT],
    );
    READER.with(|network, alphabet| {
        let chances = network.run([1, 3, READER_HEIGHT, width], &input)?;
        let pitch = (area.width() * width) as f32 / (drawn * chances.len_of(Axis(1))) as f32;
        let mut previous = 0;
        for (column, classes) in chances.rows().into_iter().enumerate() {
            let best = |best: (usize, f32), (class, &chance): (usize, &f32)| {
                if chance > best.1 {
                    (class, chance)
                } else {
                    best
                }
            };
            let (class, chance) = classes.iter().enumerate().fold((0, 0.0), best);
            let letter = alphabet.get(class).copied().unwrap_or(' ');
            if class != 0 && class != previous && (letter != ' ' || !line.text.is_empty()) {
                line.text.push(letter);
                line.lefts.push(area.left as f32 + column as f32 * pitch);
                line.confidence += (chance - line.confidence) / line.lefts.len() as f32;
            }
            previous = class;
        }
        Ok(())
    })?;
    line.text.truncate(line.text.trim_end().len());
    line.lefts.truncate(line.text.chars().count());
    Ok(line)
}

/// `work` on each of `items`, on up to [`READERS`] cores.
pub(crate) fn side_by_side<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U, ModelError> + Sync + Send,
) -> Result<Vec<U>, ModelError> {
    let shares = items
        .par_iter()
        .with_min_len(items.len().div_ceil(READERS).max(1));
    shares.map(work).collect()
}

/// Finds and reads the lines `within` a picture of a whole screen.
pub fn read_text(picture: &Picture, within: Area) -> Result<Vec<Line>, ModelError> {
    let mut lines = side_by_side(&find_lines(picture, within)?, |area| {
        read_line(picture, *area)
    })?;
    lines.retain(|line| !line.text.is_empty());
    Ok(lines)
}

/// The letters and digits of `text` in lower case, with those that look alike made the same.
pub fn folded(text: &str) -> String {
    let alike = |letter| match letter {
        '0' => 'o',
        '1' | 'i' => 'l',
        other => other,
    };
    text.chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .map(alike)
        .collect::<String>()
        .replace("rn", "m")
}

/// How alike two readings are, 0 to 1. Case, spaces and punctuation count only where there is nothing else.
pub fn likeness(a: &str, b: &str) -> f32 {
    match (folded(a), folded(b)) {
        (x, y) if x.is_empty() && y.is_empty() => f32::from(a.trim() == b.trim()),
        (x, y) => strsim::normalized_levenshtein(&x, &y) as f32,
    }
}
