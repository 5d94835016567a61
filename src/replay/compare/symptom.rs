//! The screen on which a recording ended + a target's screen → whether both show the same symptom.
//!
//! Nobody has said which part of the last change is the fault. So all that the recorded step
//! brought must be on the target, and the target's step must have brought nothing else.

use super::marks::is_in_body;
use super::wording::says;
use super::{Difference, Item, items, paired, reads_as};
use crate::geometry::ScreenBox;
use crate::picture::Area;
use crate::vision::dp::{Rect, best_by, disparity};
use crate::vision::{ModelError, Scene};

/// Icons are read as letters too, but with less confidence than this.
const LEGIBLE: f32 = 0.9;

/// A text with fewer characters than this, such as a count, says little outside its place.
const SHORT: usize = 4;

/// Dp by which something may lie beside the place where its neighbour puts it.
const ASTRAY: f32 = 28.0;

/// Icons with a side under this many dp come and go with the quality of a video.
const SMALLEST_ICON: f32 = 14.0;

/// Two shapes whose proportions differ by more than this factor are not the same thing.
const MISSHAPEN: f32 = 1.7;

/// The spread between a colour's channels from which it has a hue, and under which it is grey.
const VIVID: f32 = 70.0;
const GREY: f32 = 14.0;

/// The dp at the bottom that belong to the navigation bar.
const NAVIGATION_BAR: f32 = 48.0;

/// How a target compares.
#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    /// It shows the same, as judged by this many texts and icons.
    Same(usize),
    /// It differs as this says.
    Differs(String),
    /// It shows the same but for these texts, which would lie beyond its screen.
    Beyond(Vec<String>),
}

/// What a recording ended on.
pub struct Symptom<'a> {
    before: Option<&'a Scene>,
    after: &'a Scene,
    part: Rect,
    /// What the last step changed. `None` when all of `part` counts.
    change: Option<Difference>,
    /// Whether that step was a scroll, which ends elsewhere on another screen.
    scrolled: bool,
}

/// One comparison with a target.
struct Comparison<'a> {
    symptom: &'a Symptom<'a>,
    target: &'a Scene,
    pairs: Vec<(Item<'a>, Option<Item<'a>>)>,
    /// Each recorded item's place, and its partner's.
    anchors: Vec<(Rect, Rect)>,
}

impl<'a> Symptom<'a> {
    /// What differs between `before` and `after`, within `part`.
    pub fn new(before: Option<&'a Scene>, after: &'a Scene, part: Option<ScreenBox>) -> Self {
        let part = part.map_or(after.bounds, |part| after.rect(part));
        let change = before.map(|before| Difference::between(before, after));
        let change = change.filter(|change| change.touches(part));
        Self {
            before,
            after,
            part,
            change,
            scrolled: false,
        }
    }

    /// Notes whether the last step was a scroll. The texts that it reached are then sought
    /// wherever they lie.
    pub fn after_scroll(self, scrolled: bool) -> Self {
        Self { scrolled, ..self }
    }

    /// Compares `target`, which showed `earlier` before the last step.
    pub fn compare(&self, earlier: Option<&Scene>, target: &Scene) -> Result<Finding, ModelError> {
        let pairs = paired(self.after, target);
        let anchors = (pairs.iter())
            .filter_map(|(item, partner)| Some((item.rect, partner.as_ref()?.rect)))
            .collect();
        let comparison = Comparison {
            symptom: self,
            target,
            pairs,
            anchors,
        };
        let finding = comparison.find_recorded()?;
        if self.scrolled || matches!(finding, Finding::Differs(_)) {
            return Ok(finding);
        }
        Ok(comparison
            .find_others(earlier)?
            .map_or(finding, Finding::Differs))
    }

    /// Whether the recorded step changed anything. If not, the symptom is that the screen stays.
    pub fn is_a_change(&self) -> bool {
        self.change.is_some()
    }

    fn counts(&self, rect: Rect) -> bool {
        self.part.contains(rect.centre().into())
            && rect.centre().y < self.after.bounds.bottom - NAVIGATION_BAR
            && self
                .change
                .as_ref()
                .is_none_or(|change| change.touches(rect))
    }

    /// Whether `text` gives the time at which the recording was made, as its status bar does.
    fn tells_the_time(&self, text: &str) -> Result<bool, ModelError> {
        if hour_in(text).is_none() {
            return Ok(false);
        }
        let top = self
            .after
            .lines()?
            .iter()
            .filter(|line| Rect::from(line.area).centre().y < 26.0);
        Ok(top
            .into_iter()
            .any(|line| hour_in(&line.text) == hour_in(text)))
    }
}

impl Comparison<'_> {
    /// Looks on the target for each thing that the recorded step brought.
    fn find_recorded(&self) -> Result<Finding, ModelError> {
        let (mut seen, mut beyond) = (0, Vec::new());
        let wanted = self
            .pairs
            .iter()
            .filter(|(item, _)| self.symptom.counts(item.rect));
        let mut in_order: Vec<(Item, Rect)> = Vec::new();
        for (item, partner) in wanted {
            let place = partner
                .map(|it| it.rect)
                .or(carried(item.rect, self.anchors.iter().copied()));
            let in_view = (partner.is_some() && !self.symptom.scrolled) || self.would_show(item);
            if let Some(text) = text_of(item)? {
                let same =
                    |partner: &Item| Ok::<_, ModelError>(reads_as(text, &partner.reading()?.text));
                if let Some(partner) = partner
                    && same(partner)?
                {
                    in_order.push((*item, partner.rect));
                } else if self.symptom.tells_the_time(text)? {
                    continue;
                } else if !shows(self.target, text, place)? && !self.is_misread(item, text)? {
                    if in_view {
                        return Ok(Finding::Differs(format!(
                            "the target does not show {text:?}"
                        )));
                    }
                    beyond.push(text.to_owned());
                    continue;
                }
            } else if partner.is_none() {
                if let (true, Some(place)) = (in_view && is_icon(item), place)
                    && let Some(fault) = self.misses_shape(item.rect, place)
                {
                    return Ok(Finding::Differs(format!(
                        "{} {fault}",
                        self.name(item.rect)
                    )));
                }
                continue;
            }
            if partner.is_some_and(|partner| differ_in_colour(item, &partner)) {
                return Ok(Finding::Differs(format!(
                    "{} has another colour",
                    self.name(item.rect)
                )));
            }
            seen += 1;
        }
        for (upper, there) in &in_order {
            let swapped = |(lower, here): &&(Item, Rect)| {
                let in_column = |a: Rect, b: Rect| (a.left - b.left).abs() < 4.0;
                lower.rect.top > upper.rect.bottom
                    && here.bottom < there.top
                    && in_column(lower.rect, upper.rect)
                    && in_column(*here, *there)
            };
            if let Some((lower, _)) = in_order.iter().find(swapped) {
                let (upper, lower) = (&upper.reading()?.text, &lower.reading()?.text);
                let repeats = |text: &str| {
                    in_order
                        .iter()
                        .filter(|(it, _)| it.reading().is_ok_and(|it| it.text == text))
                        .count()
                        > 1
                };
                if !repeats(upper) && !repeats(lower) {
                    return Ok(Finding::Differs(format!(
                        "{lower:?} comes before {upper:?}"
                    )));
                }
            }
        }
        Ok(if beyond.is_empty() {
            Finding::Same(seen)
        } else {
            Finding::Beyond(beyond)
        })
    }

    /// Looks for something that the target's step brought or left, and the recorded one did not.
    fn find_others(&self, earlier: Option<&Scene>) -> Result<Option<String>, ModelError> {
        let Symptom { before, after, .. } = *self.symptom;
        let change = earlier.map(|earlier| Difference::between(earlier, self.target));
        let back = || self.anchors.iter().map(|&(from, to)| (to, from));
        let stayed = before.map_or(Vec::new(), |before| paired(before, self.target));
        for item in items(self.target) {
            let owner = (self.pairs.iter())
                .find(|(_, partner)| partner.is_some_and(|it| it.index == item.index))
                .map(|(owner, _)| owner);
            let is_new = change
                .as_ref()
                .is_some_and(|change| change.touches(item.rect));
            let was_recorded = || {
                stayed.iter().any(|(old, it)| {
                    it.is_some_and(|it| it.index == item.index) && self.symptom.counts(old.rect)
                })
            };
            let judged = owner.is_some_and(|owner| self.symptom.counts(owner.rect));
            if judged || !(is_new || (owner.is_none() && was_recorded())) {
                continue;
            }
            let Some(place) = owner.map(|it| it.rect).or(carried(item.rect, back())) else {
                continue;
            };
            if owner.is_none() && !would_show(item.rect, back(), after) {
                continue;
            }
            if let Some(text) = text_of(&item)? {
                if let Some(owner) = owner
                    && reads_as(text, &owner.reading()?.text)
                {
                    continue;
                }
                if hour_in(text).is_none() && !shows(after, text, Some(place))? {
                    return Ok(Some(format!(
                        "the target shows {text:?}, and the recording does not"
                    )));
                }
            } else if owner.is_none() && is_icon(&item) && near(after, place).next().is_none() {
                return Ok(Some(format!(
                    "the target has a picture that the recording lacks {}",
                    self.place_name(place)
                )));
            }
        }
        Ok(None)
    }

    /// Whether a second reading of a recorded line, cut out by other means, is on the target.
    fn is_misread(&self, item: &Item, text: &str) -> Result<bool, ModelError> {
        let holds = |line: &&crate::vision::text::Line| {
            Rect::from(line.area).contains(item.rect.centre().into())
        };
        match self.symptom.after.lines()?.iter().find(holds) {
            Some(line) => Ok(
                line.text.chars().count() >= SHORT.max(text.chars().count() - 1)
                    && shows(self.target, &line.text, None)?,
            ),
            // The finder of lines passes over icons.
            None => Ok(!item.wordy && !text.contains(|it: char| it.is_ascii_digit())),
        }
    }

    fn would_show(&self, item: &Item) -> bool {
        !self.symptom.scrolled && would_show(item.rect, self.anchors.iter().copied(), self.target)
    }

    /// What is wrong at `place` on the target, where the recorded shape at `rect` belongs.
    fn misses_shape(&self, rect: Rect, place: Rect) -> Option<&'static str> {
        let mut there = near(self.target, place).peekable();
        if there.peek().is_none() {
            return Some("is missing");
        }
        let large = rect.width().min(rect.height()) > 2.0 * ASTRAY;
        let rival = best_by(there, |other| other.rect.size())?;
        (large && disparity(rival.rect.aspect(), rect.aspect()) > MISSHAPEN)
            .then_some("has another shape")
    }

    fn name(&self, rect: Rect) -> String {
        format!("what the recording shows {}", self.place_name(rect))
    }

    fn place_name(&self, rect: Rect) -> String {
        let point = self.symptom.after.point(rect.centre());
        format!("at {:.0}%, {:.0}%", 100.0 * point.x, 100.0 * point.y)
    }
}

/// An item's text, if it is one and is legible.
fn text_of<'a>(item: &Item<'a>) -> Result<Option<&'a str>, ModelError> {
    if !item.wordy && item.rect.height() > 2.0 * ASTRAY {
        return Ok(None);
    }
    let line = item.reading()?;
    let letters = || line.text.chars().filter(|it| it.is_alphanumeric());
    let is_text = letters().count() > 1 || letters().any(|it| it.is_ascii_digit());
    Ok((is_text && line.confidence >= LEGIBLE).then_some(&line.text))
}

fn is_icon(item: &Item) -> bool {
    !item.wordy && item.rect.width().min(item.rect.height()) >= SMALLEST_ICON
}

/// The items of `scene` at about `place`.
fn near(scene: &Scene, place: Rect) -> impl Iterator<Item = Item<'_>> {
    items(scene).filter(move |item| item.rect.distance(place) < ASTRAY / 2.0)
}

/// Whether `scene` says `text`: anywhere, or at about `place` if it is short.
pub fn shows(scene: &Scene, text: &str, place: Option<Rect>) -> Result<bool, ModelError> {
    let place = place.filter(|_| text.chars().filter(|it| it.is_alphanumeric()).count() < SHORT);
    let fits = |rect: Rect| place.is_none_or(|place| rect.distance(place) < ASTRAY);
    let lines = scene.lines()?.iter().filter(|line| fits(line.area.into()));
    let mut lines: Vec<_> = lines
        .map(|line| (Rect::from(line.area), line.text.as_str()))
        .collect();
    // Lines of one row differ a little in height, and are read from the left.
    lines.sort_by(|a, b| a.0.centre().y.total_cmp(&b.0.centre().y));
    for row in lines.chunk_by_mut(|a, b| b.0.centre().y - a.0.centre().y < a.0.height() / 3.0) {
        row.sort_by(|a, b| a.0.left.total_cmp(&b.0.left));
    }
    if says(&lines.iter().map(|line| line.1).collect::<Vec<_>>(), text) {
        return Ok(true);
    }
    for item in items(scene).filter(|item| place.is_some() && fits(item.rect)) {
        if reads_as(&item.reading()?.text, text) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Where the nearest of `anchors`, each a place on this screen and on the other, puts `rect`.
fn carried(rect: Rect, anchors: impl Iterator<Item = (Rect, Rect)>) -> Option<Rect> {
    let (from, to) = best_by(anchors, |(from, _)| -from.distance(rect))?;
    let (across, down) = (to.left - from.left, to.centre().y - from.centre().y);
    Some(Rect {
        left: rect.left + across,
        top: rect.top + down,
        right: rect.right + across,
        bottom: rect.bottom + down,
    })
}

/// Whether `other` has room for `rect`: its neighbours above and below both put it in view there.
fn would_show(
    rect: Rect,
    anchors: impl Iterator<Item = (Rect, Rect)> + Clone,
    other: &Scene,
) -> bool {
    let on_side = |below: bool| {
        let side = anchors
            .clone()
            .filter(|(from, _)| (from.centre().y > rect.centre().y) == below);
        carried(rect, side).is_none_or(|place| is_in_body(place, other))
    };
    let in_row = anchors.clone().filter(|(from, _)| from.gap_y(rect) < 0.0);
    match carried(rect, in_row) {
        Some(place) => other.bounds.contains(place.centre().into()),
        None => on_side(false) && on_side(true),
    }
}

/// The hour of the first time of day in `text`.
fn hour_in(text: &str) -> Option<u32> {
    let (before, after) = text.split_once(':')?;
    let hour = before.rsplit(|it: char| !it.is_ascii_digit()).next()?;
    after.get(..2)?.parse::<u8>().ok()?;
    hour.parse::<u32>()
        .ok()
        .filter(|hour| *hour < 24)
        .map(|hour| hour % 12)
}

/// Whether one item is vivid and the other is grey or of an opposing hue. Themes change how
/// light a colour is, and hardly its hue.
fn differ_in_colour(a: &Item, b: &Item) -> bool {
    let [a, b] = [a, b].map(tint);
    let (spread_a, spread_b) = (a[0].hypot(a[1]), b[0].hypot(b[1]));
    let (most, least) = (spread_a.max(spread_b), spread_a.min(spread_b));
    let agreement = (a[0] * b[0] + a[1] * b[1]) / (most * least).max(1.0);
    most > VIVID && (least < GREY || (least > VIVID / 2.0 && agreement < 0.3))
}

/// The mean colour of an item's most colourful quarter, as a point on the colour wheel.
fn tint(item: &Item) -> [f32; 2] {
    let (picture, area) = (item.scene.picture(), Area::from(item.rect));
    let area = area.shared_with(Area::of_picture(picture)).unwrap_or(area);
    let places = (area.top..area.bottom)
        .flat_map(|y| (area.left..area.right).map(move |x| (x as u32, y as u32)));
    let mut tints: Vec<[f32; 2]> = places
        .filter_map(|(x, y)| picture.get_pixel_checked(x, y))
        .map(|pixel| {
            let [red, green, blue] = pixel.0.map(f32::from);
            [red - (green + blue) / 2.0, (green - blue) * 0.866]
        })
        .collect();
    tints.sort_by(|a, b| b[0].hypot(b[1]).total_cmp(&a[0].hypot(a[1])));
    tints.truncate(tints.len().div_ceil(4));
    [0, 1].map(|axis| tints.iter().map(|tint| tint[axis]).sum::<f32>() / tints.len().max(1) as f32)
}
