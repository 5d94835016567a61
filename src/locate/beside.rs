//! Finds an icon by the text that names it, where the icon alone leaves doubt or has come out otherwise.

use super::Evidence;
use super::align::Alignment;
use super::identify::Match;
use crate::vision::ModelError;
use crate::vision::dp::{Rect, best_by, disparity};

/// The lines of an icon's row lie within this many dp above and below its middle.
const ROW: f32 = 44.0;
/// How many of them are sought on the target.
const MOST_LINES: usize = 6;
/// Dp by which the icon may miss the height that such a line gives it.
const DRIFT: f32 = 14.0;
/// The least likeness of the icon in that row.
const SAME_ICON: f32 = 0.7;

impl Alignment<'_> {
    /// The target's line that says what `line` does.
    pub fn namesake(&mut self, line: usize) -> Result<Option<usize>, ModelError> {
        self.settle_text(line)?;
        let partner = self.partner(line).filter(|_| self.is_recognised(line));
        Ok(partner.map(|it| it.0))
    }

    /// For an icon with its name under it, the icon over that name: a grid of them may be ordered anew.
    pub fn over_caption(&mut self, cue: usize) -> Result<Option<Match>, ModelError> {
        let (source, target) = (self.source, self.target);
        let was = source.elements[cue].rect;
        let is_under = |line: &usize| {
            source.elements[*line].rect.top >= was.bottom
                && source.elements[*line].rect.gap_x(was) < 0.0
        };
        let Some(caption) = source.caption_of(cue).filter(is_under) else {
            return Ok(None);
        };
        let Some(name) = self.namesake(caption)? else {
            return Ok(None);
        };
        let name_is = target.elements[name].rect;
        let over = (0..target.elements.len()).filter(|&to| {
            let element = &target.elements[to];
            !element.wordy
                && target.caption_of(to) == Some(name)
                && self.misfit(cue, to) < 2.0
                && disparity(was.aspect(), element.rect.aspect()) < 1.6
                && element.rect.bottom <= name_is.top
        });
        let over = best_by(over, |&to| -self.misfit(cue, to));
        Ok(over.map(|to| self.matched(cue, to, Evidence::Text)))
    }

    /// For an icon or a line that each row has, the one in the row that says what its own does.
    pub fn in_named_row(&mut self, cue: usize) -> Result<Option<Match>, ModelError> {
        let (source, target) = (self.source, self.target);
        let was = source.elements[cue].rect;
        let (cell, below) = (source.cell_at(was.centre()), |rect: Rect| {
            was.centre().y - rect.centre().y
        });
        let names_row = |&line: &usize| {
            let element = &source.elements[line];
            line != cue
                && element.wordy
                && below(element.rect).abs() < ROW
                && (cell.top..cell.bottom).contains(&element.rect.centre().y)
                && !source.repeats_in_column(line)
        };
        let mut lines = Vec::from_iter((0..source.elements.len()).filter(names_row));
        lines.sort_by(|&a, &b| {
            below(source.elements[a].rect)
                .abs()
                .total_cmp(&below(source.elements[b].rect).abs())
        });
        for line in lines.into_iter().take(MOST_LINES) {
            let Some(name) = self.namesake(line)? else {
                continue;
            };
            let (name_was, name_is) = self.rects(line, name);
            let y =
                name_is.centre().y + below(name_was) * self.layout.zoom.midpoint(self.layout.pitch);
            let mut twins = (0..target.elements.len()).filter(|&to| {
                let is = target.elements[to].rect;
                // A larger font cuts a line elsewhere, so only its beginning stays.
                let is_stacked = source.elements[cue].wordy
                    && target.elements[to].wordy
                    && (was.left - name_was.left)
                        .abs()
                        .max((is.left - name_is.left).abs())
                        < DRIFT;
                let is_twin =
                    is_stacked || (self.look(cue, to) > SAME_ICON && self.misfit(cue, to) < 1.6);
                (is.centre().y - y).abs() < DRIFT
                    && (is.left > name_is.left + DRIFT) == (was.left > name_was.left + DRIFT)
                    && is_twin
            });
            if let (Some(to), None) = (twins.next(), twins.next()) {
                return Ok(Some(self.matched(cue, to, Evidence::Neighbours)));
            }
            let found = self.search_row(cue, y)?;
            return Ok(found.map(|(rect, score)| Match {
                rect,
                evidence: Evidence::Neighbours,
                score,
            }));
        }
        Ok(None)
    }
}
