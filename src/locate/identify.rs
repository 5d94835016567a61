//! Decides which element of the target, if any, is the one that was touched.

use super::Evidence;
use super::align::{Alignment, Basis};
use crate::vision::dp::best_by;
use crate::vision::text::likeness;
use crate::vision::{Element, ModelError};

/// Elements of one screen that look this alike can be told apart only by their neighbours.
const TWINS: f32 = 0.8;

impl Alignment<'_> {
    /// The target's element for `cue`, and the evidence.
    pub fn identify(&mut self, cue: usize) -> Result<Option<(usize, Evidence)>, ModelError> {
        let element = &self.source.elements[cue];
        let caption = self
            .source
            .caption_of(cue)
            .filter(|_| self.repeats_in_column(cue));
        if let Some(caption) = caption {
            self.settle_text(caption)?;
        }
        if element.wordy {
            self.settle_text(cue)?;
        }
        if self.partner(cue).is_none()
            || caption.is_some_and(|caption| self.partner(caption).is_none())
        {
            self.grow(Basis::Place);
        }
        let Some((to, basis)) = self.partner(cue) else {
            return Ok(None);
        };
        if let Some(caption) = caption
            && !self.shares_row(cue, to, caption)?
        {
            return Ok(None);
        }
        Ok(match basis {
            Basis::Text => Some(Evidence::Text),
            Basis::Unique
                if element.wordy || self.look(cue, to) > 0.85 || self.is_in_place(cue, to) =>
            {
                Some(Evidence::Look)
            }
            Basis::Unique => None,
            Basis::Alike => Some(Evidence::Neighbours),
            Basis::Place => self.may_stand_in(cue, to)?.then_some(Evidence::Place),
        }
        .map(|evidence| (to, evidence)))
    }

    fn is_in_place(&self, from: usize, to: usize) -> bool {
        let (was, is) = self.rects(from, to);
        self.support(from, to).max(self.layout.edge_fit(was, is)) > 0.25
    }

    /// Whether other rows hold the same thing, as with a switch or a delete button in a list.
    fn repeats_in_column(&self, cue: usize) -> bool {
        let element = &self.source.elements[cue];
        let twin = |other: &Element| {
            other.rect.gap_y(element.rect) > 0.0
                && other.rect.gap_x(element.rect) < 0.0
                && other.look.likeness(&element.look) > TWINS
        };
        self.source.elements.iter().any(twin)
    }

    /// Whether `to` is in the row that `caption` names.
    fn shares_row(&self, cue: usize, to: usize, caption: usize) -> Result<bool, ModelError> {
        let Some((named, basis)) = self.partner(caption) else {
            return Ok(false);
        };
        let ((was, is), (name_was, name_is)) = (self.rects(cue, to), self.rects(caption, named));
        let drift = (is.centre().y - name_is.centre().y) / self.layout.zoom
            - (was.centre().y - name_was.centre().y);
        Ok(drift.abs() < 22.0 && (basis != Basis::Place || self.may_stand_in(caption, named)?))
    }

    /// Whether `to`, which has the place of `from` but not its look, is the same widget with other content.
    fn may_stand_in(&self, from: usize, to: usize) -> Result<bool, ModelError> {
        let (was, support) = (&self.source.elements[from], self.support(from, to));
        if !was.wordy {
            return Ok(support > 0.6 && self.resemblance() > 0.3);
        }
        if self.is_translated() || self.is_content(from) || self.has_kept_companion(from, to) {
            return Ok(true);
        }
        let (ours, theirs) = (
            &self.source.reading(from)?.text,
            &self.target.reading(to)?.text,
        );
        let pattern = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "9");
        Ok(support > 0.6 && likeness(&pattern(ours), &pattern(theirs)) > 0.55)
    }

    fn is_recognised(&self, from: usize) -> bool {
        self.partner(from)
            .is_some_and(|(_, basis)| basis != Basis::Place)
    }

    /// Of the source's content that is `among` a kind and under no keyboard of the target's, the share
    /// that `has` something, and how much of it there is.
    fn share(&self, among: impl Fn(&Element) -> bool, has: impl Fn(usize) -> bool) -> (f32, usize) {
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
        (
            chosen.iter().filter(|&&index| has(index)).count() as f32 / chosen.len().max(1) as f32,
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

    /// Whether the words have changed throughout, while the icons and numbers are the same.
    fn is_translated(&self) -> bool {
        let (kept, _) = self.share(|element| element.wordy, |from| self.is_recognised(from));
        let (placed, _) = self.share(|element| element.wordy, |from| self.partner(from).is_some());
        let body = |element: &Element| {
            !self.source.in_app_bar(element.rect)
                && element.rect.bottom < self.source.bounds.bottom - 48.0
        };
        let (share, count) = self.share(body, |from| self.is_recognised(from));
        kept < 0.4 && placed > 0.6 && share * count as f32 > 1.5
    }

    /// Whether `from` is one of a list of lines that have all changed, on a screen that has not.
    fn is_content(&self, from: usize) -> bool {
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
