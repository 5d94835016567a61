//! Decides which element of the target, if any, is the one that was touched.

use super::Evidence;
use super::align::{Alignment, Basis};

use crate::stats::quantile;
use crate::vision::dp::{Rect, best_by, disparity};

use crate::vision::text::likeness;
use crate::vision::widget::PICTURE;
use crate::vision::{Element, ModelError, Scene};

/// Icons count this much beside texts in a share of a screen, as different pages have the same ones.
const ICON_WEIGHT: f32 = 0.35;
/// An icon that has been redrawn is still this alike. One that is less alike is another icon.
const REDRAWN: f32 = 0.2;

/// The target's counterpart of an element.
#[derive(Clone, Copy)]
pub struct Match {
    pub rect: Rect,
    pub evidence: Evidence,
    pub score: f32,
}

/// The evenly spaced row of like icons that holds `index`, such as stars or page dots, from the left.
fn series(scene: &Scene, index: usize) -> Vec<usize> {
    let one = &scene.elements[index];
    let like = |other: &Element| {
        !other.wordy
            && (other.rect.centre().y - one.rect.centre().y).abs() < 2.5
            && disparity(other.rect.width(), one.rect.width()) < 1.5
            && other.look.likeness(&one.look) > 0.6
    };
    let mut row: Vec<usize> = (0..scene.elements.len())
        .filter(|&other| other == index || like(&scene.elements[other]))
        .collect();
    let x = |index: usize| scene.elements[index].rect.centre().x;
    row.sort_by(|&a, &b| x(a).total_cmp(&x(b)));
    let even = row
        .windows(3)
        .all(|three| disparity(x(three[1]) - x(three[0]), x(three[2]) - x(three[1])) < 1.25);
    if even && row.len() >= 3 {
        row
    } else {
        Vec::new()
    }
}

impl Alignment<'_> {
    pub fn matched(&self, from: usize, to: usize, evidence: Evidence) -> Match {
        let score = if evidence == Evidence::Text {
            1.0
        } else {
            self.look(from, to).max(self.support(from, to))
        };
        Match {
            rect: self.target.elements[to].rect,
            evidence,
            score,
        }
    }

    /// The target's counterpart of `cue`, by its look or its text.
    pub fn recognise(&mut self, cue: usize) -> Result<Option<Match>, ModelError> {
        let element = &self.source.elements[cue];
        if let Some(found) = self.over_caption(cue)? {
            return Ok(Some(found));
        }
        let caption = self.source.row_name(cue);
        for line in caption.into_iter().chain(element.wordy.then_some(cue)) {
            self.settle_text(line)?;
        }
        let sure = matches!(self.partner(cue), Some((_, Basis::Text))) && caption.is_none();
        if !sure && let Some(answer) = self.translated(cue)? {
            return Ok(answer.map(|to| self.matched(cue, to, Evidence::Place)));
        }
        let counted = self.counted(cue);
        if counted.is_none()
            && series(self.source, cue).len() > 3
            && self
                .partner(cue)
                .is_none_or(|(to, _)| self.support(cue, to) < 0.8)
        {
            return Ok(None);
        }
        let found = match counted.map(|to| (to, Basis::Alike)).or(self.partner(cue)) {
            Some((to, Basis::Text)) => Some(self.matched(cue, to, Evidence::Text)),
            Some((to, Basis::Unique)) if element.wordy || self.may_have_moved(cue, to) => {
                Some(self.matched(cue, to, Evidence::Look))
            }
            Some((to, Basis::Alike)) => Some(self.matched(cue, to, Evidence::Neighbours)),
            _ => self.search_near(cue)?.map(|(rect, score)| Match {
                rect,
                evidence: Evidence::Look,
                score,
            }),
        };
        let found = match found {
            Some(found) => Some(found),
            None => self.by_place(cue)?,
        };
        match (found, caption) {
            (Some(found), Some(caption)) if self.shares_row(cue, found.rect, caption)? => {
                // A row is no surer than its name.
                let is_guess = matches!(self.partner(caption), Some((_, Basis::Place)));
                let evidence = if is_guess {
                    Evidence::Place
                } else {
                    found.evidence
                };
                Ok(Some(Match { evidence, ..found }))
            }
            (_, Some(_)) => self.in_named_row(cue),
            _ => Ok(found),
        }
    }

    fn by_place(&mut self, cue: usize) -> Result<Option<Match>, ModelError> {
        self.grow(Basis::Place);
        Ok(match self.partner(cue) {
            Some((to, Basis::Place)) if self.may_stand_in(cue, to)? => {
                let evidence = match self.has_kept_companion(cue, to) {
                    true => Evidence::Neighbours,
                    false => Evidence::Place,
                };
                Some(self.matched(cue, to, evidence))
            }
            _ => None,
        })
    }

    /// The icon with the same number in the target's series, if that is as long as the source's.
    fn counted(&self, cue: usize) -> Option<usize> {
        let ours = series(self.source, cue);
        let number = ours.iter().position(|&index| index == cue)?;
        let y = self.expected_y(self.source.elements[cue].rect.centre());
        let near = (0..self.target.elements.len()).filter(|&to| {
            self.look(cue, to) > 0.5 && (self.target.elements[to].rect.centre().y - y).abs() < 24.0
        });
        let rows = near
            .map(|to| series(self.target, to))
            .filter(|theirs| theirs.len() == ours.len());
        best_by(rows.map(|theirs| theirs[number]), |&to| {
            -(self.target.elements[to].rect.centre().y - y).abs()
        })
    }

    /// Whether an icon that looks like no other is the touched one, though it may be somewhere else.
    fn may_have_moved(&self, from: usize, to: usize) -> bool {
        let left_behind = || {
            self.source.caption_of(from).is_some_and(|caption| {
                self.is_recognised(caption)
                    && !self.source.in_app_bar(self.source.elements[from].rect)
            })
        };
        self.is_in_place(from, to)
            || (self.look(from, to) > 0.85
                && !(left_behind()
                    && self
                        .target
                        .caption_of(to)
                        .is_some_and(|other| self.owner(other) != self.source.caption_of(from))))
    }

    fn is_in_place(&self, from: usize, to: usize) -> bool {
        let (was, is) = self.rects(from, to);
        self.support(from, to).max(self.layout.edge_fit(was, is)) > 0.25
    }

    /// Whether `is` lies in the row that `caption` names.
    fn shares_row(&mut self, cue: usize, is: Rect, caption: usize) -> Result<bool, ModelError> {
        let name_is = match self.partner(caption) {
            Some((named, _)) if self.is_recognised(caption) => {
                Some(self.target.elements[named].rect)
            }
            _ => match self.search_near(caption)? {
                Some((rect, _)) => Some(rect),
                None => self.by_place(caption)?.map(|named| named.rect),
            },
        };
        let [was, name_was] = [cue, caption].map(|index| self.source.elements[index].rect);
        let drift = |name_is: Rect| {
            (is.centre().y - name_is.centre().y) / self.layout.zoom
                - (was.centre().y - name_was.centre().y)
        };
        Ok(name_is.is_some_and(|name_is| drift(name_is).abs() < 22.0))
    }

    /// Whether `to`, which has the place of `from` but not its look, is the same widget with other content.
    fn may_stand_in(&self, from: usize, to: usize) -> Result<bool, ModelError> {
        let (was, support) = (&self.source.elements[from], self.support(from, to));
        if !was.wordy {
            let named = !self.source.in_app_bar(was.rect)
                && self
                    .source
                    .caption_of(from)
                    .is_some_and(|caption| self.is_recognised(caption));
            let picture = was.rect.width().min(was.rect.height()) > PICTURE / 2.0;
            return Ok(support > 0.55
                && self.resemblance() > 0.25
                && (self.look(from, to) > REDRAWN || named || picture));
        }
        if self.is_user_content(from) || self.has_kept_companion(from, to) {
            return Ok(true);
        }
        let (ours, theirs) = (
            &self.source.reading(from)?.text,
            &self.target.reading(to)?.text,
        );
        let pattern = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "9");
        let is_value = [ours, theirs]
            .iter()
            .all(|text| text.contains(|letter: char| letter.is_ascii_digit()));
        Ok(support > 0.6
            && likeness(&pattern(ours), &pattern(theirs))
                > if is_value || self.source.text(from)?.is_none() {
                    0.5
                } else {
                    0.8
                })
    }

    /// Whether `from` is paired by more than its place.
    pub fn is_recognised(&self, from: usize) -> bool {
        self.partner(from)
            .is_some_and(|(_, basis)| basis != Basis::Place)
    }

    /// Of the source's content that is `among` a kind and under no keyboard of the target's, the share
    /// that `has` something, and how much of it there is.
    pub fn share(
        &self,
        among: impl Fn(&Element) -> bool,
        has: impl Fn(usize) -> bool,
    ) -> (f32, usize) {
        let covered = |element: &Element| {
            self.target
                .keyboard
                .is_some_and(|keys| element.rect.bottom * self.layout.pitch > keys.top)
        };
        let counts = |&(index, element): &(usize, &Element)| {
            self.source.is_content(index) && among(element) && (has(index) || !covered(element))
        };
        let chosen: Vec<usize> = self
            .source
            .elements
            .iter()
            .enumerate()
            .filter(counts)
            .map(|(index, _)| index)
            .collect();
        let weight = |&index: &usize| {
            if self.source.elements[index].wordy {
                1.0
            } else {
                ICON_WEIGHT
            }
        };
        let having: f32 = chosen.iter().filter(|&&index| has(index)).map(weight).sum();
        (
            having / chosen.iter().map(weight).sum::<f32>().max(ICON_WEIGHT),
            chosen.len(),
        )
    }

    /// The share of the source's elements that the target shows.
    pub fn resemblance(&self) -> f32 {
        match self.share(|_| true, |from| self.is_recognised(from)) {
            (_, 0) => f32::from(self.target.marks().next().is_none()),
            (share, _) => share,
        }
    }

    /// Whether the target shows the source dimmed, behind a dialog, a sheet or a drawer.
    pub fn is_dimmed(&self, is: Rect) -> bool {
        let light = Element::light;
        let content = || {
            self.all()
                .filter(|&(from, ..)| self.source.is_content(from) && self.is_recognised(from))
        };
        // Not the very brightest, which may reach over the edge of the dialog.
        let brightest = |lights: Vec<f32>| quantile(lights, 0.8).unwrap_or_default();
        let was = brightest(
            content()
                .map(|(from, ..)| light(&self.source.elements[from]))
                .collect(),
        );
        let now = brightest(
            content()
                .map(|(_, to, _)| light(&self.target.elements[to]))
                .collect(),
        );
        let over = |&(index, element): &(usize, &Element)| {
            self.target.is_content(index) && light(element) > 1.2 * now
        };
        let bright: Vec<&Element> = self
            .target
            .elements
            .iter()
            .enumerate()
            .filter(over)
            .map(|(_, element)| element)
            .collect();
        now < 0.78 * was
            && bright.len() >= 2
            && bright.iter().any(|element| element.wordy)
            && bright.iter().all(|element| element.rect.distance(is) > 0.0)
    }

    /// Whether `from` is one of a list of lines that have all changed, on a screen that has not.
    fn is_user_content(&self, from: usize) -> bool {
        let rect = self.source.elements[from].rect;
        let peer = |other: &Element| {
            other.wordy
                && (other.rect.left - rect.left).abs() < 3.0
                && !self.source.in_app_bar(other.rect)
        };
        let (kept, peers) = self.share(peer, |from| self.is_recognised(from));
        let (rest, others) = self.share(
            |other| other.wordy && !peer(other),
            |from| self.is_recognised(from),
        );
        peers >= 3 && kept < 0.25 && others > 0 && rest > 0.6
    }

    /// Whether a line or an icon that touches `from`, and is like no other, lies the same way at `to`.
    fn has_kept_companion(&self, from: usize, to: usize) -> bool {
        let (was, is) = self.rects(from, to);
        let close = |&(other, _, basis): &(usize, usize, Basis)| {
            let rect = self.source.elements[other].rect;
            matches!(basis, Basis::Unique | Basis::Text)
                && rect.gap_x(was) < 0.0
                && rect.gap_y(was) < 0.9 * was.height()
        };
        best_by(self.all().filter(close), |&(other, ..)| {
            -self.source.elements[other].rect.distance(was)
        })
        .is_some_and(|(other, there, _)| {
            let (near, near_there) = self.rects(other, there);
            (near_there.distance(is) / self.layout.zoom - near.distance(was)).abs() < 6.0
        })
    }
}
