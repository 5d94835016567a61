//! The screen on which a recording ended + a target's screen → whether both show the same symptom.
//!
//! Nobody has said which part of the last change is the fault. So what the step brought or took
//! away on either device, it must have brought or taken away on the other too. What a step changed
//! is found by comparing two screens of one device, which is far surer than comparing two devices.

use super::anchors::Anchors;
use super::looks::{Outlines, differ_in_colour, is_dimmed, rearranged, turned_over};
use super::reading::{is_misread, same_pixels, same_text, shows, tells_the_time, text_at, text_of};
use super::{Difference, Item, items, paired, says};
use crate::geometry::ScreenBox;
use crate::vision::dp::Rect;
use crate::vision::text::likeness;
use crate::vision::{ModelError, Scene};

/// The dp at the bottom that belong to the navigation bar, with buttons and with a handle.
const NAVIGATION_BAR: f32 = 48.0;
const HANDLE_BAR: f32 = 24.0;

/// Within this many dp of something that a box leaves out, the target is not judged either.
const LEFT_OUT: f32 = 12.0;

/// A text has not gone while its place reads this much like it: only its ground has changed.
const REMAINS: f32 = 0.5;

/// A change of fewer dp than this from top to bottom leaves the screen the same.
const FEW_ROWS: f32 = 100.0;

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

/// The screens of one device around the last step.
struct Side<'a> {
    before: Option<&'a Scene>,
    after: &'a Scene,
    /// Where they differ. `None` when all of `after` counts as new.
    change: Option<Difference>,
}

/// What a recording ended on.
pub struct Symptom<'a> {
    recorded: Side<'a>,
    part: Rect,
    /// Whether the last step was a scroll, which ends elsewhere on another screen.
    scrolled: bool,
}

impl<'a> Symptom<'a> {
    /// What differs between `before` and `after`, within `part`.
    pub fn new(before: Option<&'a Scene>, after: &'a Scene, part: Option<ScreenBox>) -> Self {
        let part = part.map_or(after.bounds, |part| after.rect(part));
        let change = before.map(|before| Difference::between(before, after));
        let change = change.filter(|change| change.touches(part));
        let before = before.filter(|_| change.is_some());
        Self {
            recorded: Side {
                before,
                after,
                change,
            },
            part,
            scrolled: false,
        }
    }

    /// Notes whether the last step was a scroll. The texts that it reached are then sought
    /// wherever they lie.
    pub fn after_scroll(self, scrolled: bool) -> Self {
        Self { scrolled, ..self }
    }

    /// Whether the recorded step changed anything. If not, the symptom is that the screen stays.
    pub fn is_a_change(&self) -> bool {
        self.recorded.change.is_some()
    }

    /// Whether a dialog that the recording does not have has come over `earlier`.
    pub fn is_covered(&self, earlier: &Scene, target: &Scene) -> bool {
        let Side { before, after, .. } = self.recorded;
        is_dimmed(earlier, target)
            && is_dimmed(after, target)
            && !before.is_some_and(|before| is_dimmed(before, after))
    }

    /// Compares `target`, which showed `earlier` before the last step.
    pub fn compare(&self, earlier: Option<&Scene>, target: &Scene) -> Result<Finding, ModelError> {
        let differs = |how: String| Ok(Finding::Differs(how));
        let (recorded, after) = (&self.recorded, self.recorded.after);
        let mut there = Anchors::new(after, target);
        // A scroll ends elsewhere on another screen, and a line at the very foot may say where.
        let foot = after.bounds.bottom - if self.scrolled { NAVIGATION_BAR } else { 0.0 };
        let in_part =
            |rect: Rect| self.part.contains(rect.centre().into()) && rect.centre().y < foot;
        let counts = |rect: Rect| in_part(rect) && recorded.has_changed(rect);
        let (missing, beyond): (Vec<_>, Vec<_>) = (recorded
            .news_missing_on(target, &mut there, in_part)?
            .into_iter())
        .partition(|(_, in_view)| *in_view && !self.scrolled);
        if let Some((text, _)) = missing.first() {
            return differs(format!("the target does not show {text:?}"));
        }
        let mut agreeing = 0;
        for (item, partner) in &there.pairs {
            if let Some(partner) = partner.filter(|_| counts(item.rect)) {
                agreeing += 1;
                let is_sure =
                    || Ok::<_, ModelError>(recorded.recolours(item) || is_surely(item, &partner)?);
                if there.is_in_other_row(item, &partner) && is_sure()? {
                    return differs(format!(
                        "what is {} is in another row",
                        self.name(item.rect)
                    ));
                }
                if differ_in_colour(item, &partner) && is_sure()? {
                    return differs(format!(
                        "what is {} has another colour",
                        self.name(item.rect)
                    ));
                }
            }
        }
        if let Some(how) = rearranged(&there, counts, is_surely)? {
            return differs(format!("on the target, {how}"));
        }
        if !self.scrolled {
            if let Some(text) = recorded.gone_but_on(target, in_part)? {
                return differs(format!("the target still shows {text:?}"));
            }
            let outlines = [after, target].map(Outlines::of);
            if let Some(rect) = outlines[0].missing_on(&outlines[1], &there, counts) {
                return differs(format!("the target lacks the picture {}", self.name(rect)));
            }
            if let Some(rect) = turned_over(after, target, &outlines, counts) {
                return differs(format!(
                    "the picture {} lies another way on the target",
                    self.name(rect)
                ));
            }
            if let Some(how) = self.find_others(earlier, target, &outlines)? {
                return differs(how);
            }
        }
        Ok(match beyond.is_empty() {
            true => Finding::Same(agreeing),
            false => Finding::Beyond(
                beyond
                    .into_iter()
                    .map(|(text, _)| text.to_owned())
                    .collect(),
            ),
        })
    }

    /// Looks for what the target's step did and the recorded one did not.
    fn find_others(
        &self,
        earlier: Option<&Scene>,
        target: &Scene,
        outlines: &[Outlines; 2],
    ) -> Result<Option<String>, ModelError> {
        let Some(change) = earlier.map(|earlier| Difference::between(earlier, target)) else {
            return Ok(None);
        };
        let (side, after) = (
            Side {
                before: earlier,
                after: target,
                change: Some(change),
            },
            self.recorded.after,
        );
        let back = Anchors::new(target, after);
        // What the recorded step changed outside the box was left out on purpose.
        let mut left_out = self.recorded.only_on(after, self.recorded.before)?;
        left_out.retain(|item| self.part.distance(item.rect) > 0.0);
        let is_judged = |rect: Rect| {
            let place = back.beside(rect).unwrap_or(rect);
            left_out
                .iter()
                .all(|item| item.rect.distance(place) > LEFT_OUT)
        };
        if let Some((text, _)) = side
            .news_missing_on(after, &mut Anchors::new(target, after), is_judged)?
            .iter()
            .find(|(_, in_view)| *in_view)
        {
            return Ok(Some(format!(
                "the target shows {text:?}, and the recording does not"
            )));
        }
        if let Some(text) = side.gone_but_on(after, is_judged)? {
            return Ok(Some(format!(
                "{text:?} has gone from the target, and not from the recording"
            )));
        }
        let extra = outlines[1].missing_on(&outlines[0], &back, |rect| {
            side.has_changed(rect) && is_judged(rect)
        });
        Ok(extra.map(|_| "the target has a picture where the recording is blank".to_owned()))
    }

    fn name(&self, rect: Rect) -> String {
        let point = self.recorded.after.point(rect.centre());
        format!(
            "at {:.0}%, {:.0}% of the recorded screen",
            100.0 * point.x,
            100.0 * point.y
        )
    }
}

impl<'a> Side<'a> {
    fn has_changed(&self, rect: Rect) -> bool {
        // An app reaches down to the handle for gestures, and no bar of buttons has words.
        let is_word = rect.aspect() > 2.0 && rect.height() > HANDLE_BAR / 4.0;
        rect.centre().y
            < self.after.bounds.bottom - if is_word { HANDLE_BAR } else { NAVIGATION_BAR }
            && self
                .change
                .as_ref()
                .is_none_or(|change| change.touches(rect))
    }

    /// Whether the step did little but give `item` another colour, as when it fills a star.
    fn recolours(&self, item: &Item<'a>) -> bool {
        let is_small =
            (self.change.as_ref()).is_some_and(|it| it.height_where(|_| true) < FEW_ROWS);
        is_small
            && (self.before).is_some_and(|scene| differ_in_colour(item, &Item { scene, ..*item }))
    }

    /// The items of `scene` that are not on `other`, the same device's screen at the other moment.
    fn only_on(
        &self,
        scene: &'a Scene,
        other: Option<&'a Scene>,
    ) -> Result<Vec<Item<'a>>, ModelError> {
        let pairs = other.map_or_else(
            || items(scene).map(|item| (item, None)).collect(),
            |other| paired(scene, other),
        );
        let mut only = Vec::new();
        for (item, partner) in pairs
            .into_iter()
            .filter(|(item, _)| self.has_changed(item.rect))
        {
            if !partner.map_or(Ok(false), |partner| same_text(&item, &partner))? {
                only.push(item);
            }
        }
        Ok(only)
    }

    /// Each text that the step brought and `other` lacks, and whether `other` has room for it.
    fn news_missing_on(
        &self,
        other: &Scene,
        anchors: &mut Anchors<'a>,
        counts: impl Fn(Rect) -> bool,
    ) -> Result<Vec<(&'a str, bool)>, ModelError> {
        let mut missing = Vec::new();
        let news = self.only_on(self.after, self.before)?;
        let is_new = |rect: Rect| news.iter().any(|it| it.rect == rect);
        for &item in news.iter().filter(|it| counts(it.rect)) {
            let partner = anchors.partner(&item)?;
            if partner.map_or(Ok(false), |partner| same_text(&item, &partner))? {
                continue;
            }
            let Some(text) = text_of(&item)? else {
                continue;
            };
            let places =
                partner.map_or_else(|| anchors.places(item.rect), |partner| vec![partner.rect]);
            if !self.before.map_or(Ok(false), |before| {
                text_at(&item, before).map(|old| says(&[&old], text))
            })? && !tells_the_time(text, self.after)?
                && !shows(other, text, &places)?
                && !is_misread(&item, text, other)?
            {
                let in_view =
                    anchors.would_show(item.rect) || anchors.is_on_card(item.rect, is_new);
                missing.push((text, in_view));
            }
        }
        Ok(missing)
    }

    /// A text that the step took away, though there is room for it, and that `other` shows.
    fn gone_but_on(
        &self,
        other: &Scene,
        counts: impl Fn(Rect) -> bool,
    ) -> Result<Option<&'a str>, ModelError> {
        let Some(before) = self.before else {
            return Ok(None);
        };
        let (kept, back) = (paired(before, other), Anchors::new(other, self.after));
        for item in self
            .only_on(before, Some(self.after))?
            .into_iter()
            .filter(|it| it.wordy && counts(it.rect))
        {
            if let Some(partner) = kept
                .iter()
                .find(|(it, _)| it.index == item.index)
                .and_then(|pair| pair.1)
                && !back.lines().any(|(line, _)| line.index == partner.index)
                && back.would_show(partner.rect)
                && same_text(&item, &partner)?
                && let Some(text) = text_of(&item)?
                && likeness(text_at(&item, self.after)?.as_str(), text) < REMAINS
                && !shows(self.after, text, &[])?
            {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }
}

/// Whether two items are one widget beyond doubt: alike, and with no twin that could be it instead.
fn is_surely(item: &Item<'_>, partner: &Item<'_>) -> Result<bool, ModelError> {
    let is_twin = |other: Item<'_>| {
        other.index != item.index && other.is_shaped_like(item) && same_pixels(item, &other)
    };
    Ok(same_pixels(item, partner) || (item.wordy && same_text(item, partner)?))
        .map(|same| same && !items(item.scene).any(is_twin))
}
