//! A text or an icon → its name, which is the same each time it is seen. A text is read only once.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use image::GrayImage;

use crate::explore::{ExploreError, at};
use crate::picture::{Area, Plane};
use crate::vision::dp::{best_by, disparity};
use crate::vision::look::{Look, weakest_link};
use crate::vision::{Element, Scene, ops};

/// What the name of every icon begins with.
pub const ICON: &str = "icon ";
/// The one name of all that is too faint, large, small or long for an icon, or lies within a picture.
/// Maps and drawings have no end of such things, and each would seem to be something new.
pub const SHAPE: &str = "icon 0";
const FAINT: f32 = 50.0;
const ICON_SIDES: std::ops::Range<f32> = 9.0..60.0;
const LONGEST_ICON: f32 = 2.6;
/// Where a run keeps its icons, so that a later one can give them the same names.
const FOLDER: &str = "icons";
/// Icons past this many are shapes too.
const MOST_ICONS: usize = 600;
const MOST_TEXTS: usize = 2000;
/// Icons that look this alike are one. Lower confuses states of one icon; higher splits it by its place.
const SAME_ICON: f32 = 0.86;
/// Lines that agree this well at every letter need not be read again.
const SAME_TEXT: f32 = 0.93;
const TALLEST_LINE: f32 = 28.0;
/// Pixels kept round an icon, which its look takes in.
const MARGIN: usize = 3;

struct Text {
    look: Look,
    pixels: Plane,
    /// `None` when it proved to be an icon.
    reading: Option<String>,
}

pub struct Names {
    folder: PathBuf,
    /// Each icon's look and height, from number 1.
    icons: Vec<(Look, usize)>,
    texts: VecDeque<Text>,
}

fn cut(luma: &Plane, area: Area) -> Plane {
    ops::resized_plane(luma, area, [area.width(), area.height()])
}

impl Names {
    /// For the run in `folder`, beginning with the icons of an `earlier` one.
    pub fn new(folder: &Path, earlier: Option<&Path>) -> Result<Self, ExploreError> {
        let mut names = Self {
            folder: folder.join(FOLDER),
            icons: Vec::new(),
            texts: VecDeque::new(),
        };
        fs::create_dir_all(&names.folder).map_err(at(folder))?;
        let files = earlier.into_iter().flat_map(|it| {
            (1..=MOST_ICONS).map(move |number| it.join(format!("{FOLDER}/{number}.png")))
        });
        for file in files.take_while(|file| file.exists()) {
            names.add_icon(ops::luma(&crate::picture::read(&file).map_err(at(&file))?))?;
        }
        Ok(names)
    }

    /// The name of the element at `index`.
    pub fn of(&mut self, scene: &Scene, index: usize) -> Result<String, ExploreError> {
        let element = &scene.elements[index];
        // A lone digit is narrower than an icon, and a line that is struck through has no letters.
        if (element.wordy
            || element.rect.height() < TALLEST_LINE
                && !(0.85..3.0).contains(&element.rect.aspect()))
            && let Some(text) = self.text(scene, index)?
        {
            return Ok(text);
        }
        let rect = element.rect;
        let is_icon = element.contrast() > FAINT
            && ICON_SIDES.contains(&rect.longer_side())
            && disparity(rect.width(), rect.height()) < LONGEST_ICON
            && !scene
                .elements
                .iter()
                .any(|other| other.rect.size() > 4.0 * rect.size() && other.rect.contains(rect));
        Ok(match is_icon {
            true => format!("{ICON}{}", self.icon(scene, element)?),
            false => SHAPE.to_owned(),
        })
    }

    fn text(&mut self, scene: &Scene, index: usize) -> Result<Option<String>, ExploreError> {
        let element = &scene.elements[index];
        let area = Area::from(element.rect);
        let is_it = |known: &&Text| {
            let pixels = &known.pixels;
            pixels
                .width
                .abs_diff(area.width())
                .max(pixels.height.abs_diff(area.height()))
                <= 1
                && known.look.likeness(&element.look) > SAME_ICON
                && weakest_link([(pixels, Area::of(pixels)), (&scene.luma, area)]) > SAME_TEXT
        };
        if let Some(known) = self.texts.iter().find(is_it) {
            return Ok(known.reading.clone());
        }
        // Icons pass for single letters and signs, though hardly for digits.
        let is_word = |text: &&str| {
            text.chars().filter(|it| it.is_alphanumeric()).count() > 1 || text.parse::<u8>().is_ok()
        };
        let reading = scene.text(index)?.filter(is_word).map(str::to_owned);
        self.texts.truncate(MOST_TEXTS - 1);
        self.texts.push_front(Text {
            look: element.look.clone(),
            pixels: cut(&scene.luma, area),
            reading: reading.clone(),
        });
        Ok(reading)
    }

    fn icon(&mut self, scene: &Scene, element: &Element) -> Result<usize, ExploreError> {
        let area = Area::from(element.rect);
        let sized = (1..)
            .zip(&self.icons)
            .filter(|(_, (_, height))| disparity(*height as f32, area.height() as f32) < 1.25);
        let alike = sized.map(|(number, (look, _))| (number, look.likeness(&element.look)));
        match best_by(alike, |(_, likeness)| *likeness) {
            Some((number, SAME_ICON..)) => Ok(number),
            _ if self.icons.len() == MOST_ICONS => Ok(0),
            _ => self.add_icon(cut(&scene.luma, area.grown(MARGIN, &scene.luma))),
        }
    }

    /// Keeps an icon, which has [`MARGIN`] round it, and returns its number.
    fn add_icon(&mut self, pixels: Plane) -> Result<usize, ExploreError> {
        let inset = |side: usize| MARGIN.min((side - 1) / 2);
        let (left, top) = (inset(pixels.width), inset(pixels.height));
        let area = Area {
            left,
            top,
            right: pixels.width - left,
            bottom: pixels.height - top,
        };
        let (number, look) = (self.icons.len() + 1, Look::of(&pixels, area));
        self.icons.push((look, area.height()));
        let file = self.folder.join(format!("{number}.png"));
        let picture = GrayImage::from_raw(pixels.width as u32, pixels.height as u32, pixels.data);
        picture
            .expect("a plane has all its pixels")
            .save(&file)
            .map_err(at(&file))?;
        Ok(number)
    }
}
