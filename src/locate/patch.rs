//! Searches the target's pixels for a patch of the source, where the elements did not come out alike.

use super::align::Alignment;
use super::words::same_text;
use crate::picture::{Area, Plane};
use crate::vision::dp::{PX_PER_DP, Rect, Spot, best_by};
use crate::vision::text::{Line, likeness};
use crate::vision::widget::PICTURE;
use crate::vision::{Element, ModelError, ops};

/// The least correlation for a patch in its place, and for a photo's anywhere.
const IN_PLACE: f32 = 0.78;
const ANYWHERE: f32 = 0.88;
/// The same in its own row and column.
const IN_ROW: f32 = 0.55;
/// The least for a clean element of the target that lies right under the touch on the source.
const STAINED: f32 = 0.68;
/// Dp by which such an element may miss the touch.
const NEAR: f32 = 8.0;
/// The sizes that are tried, as the zoom is only roughly known.
const ZOOMS: [f32; 3] = [1.0, 0.95, 1.05];
const LARGE_FONTS: f32 = 1.08;
/// Dp above and below the expected place that are searched.
const BAND: f32 = 56.0;
/// Dp of ground that a patch takes in, and the least size of what is worth a search.
const MARGIN: f32 = 2.0;
const SMALLEST: f32 = 9.0;
/// Less contrast than this is compression noise.
pub const FAINTEST: u8 = 12;
/// Half the side of a photo's patch, in dp, and how many times smaller photos are searched.
const PHOTO_PATCH: f32 = 30.0;
const COARSE: f32 = 3.0;

/// The brightest level in `rect` less the darkest.
pub fn spread(luma: &Plane, rect: Rect) -> u8 {
    let rows = Area::from(rect)
        .shared_with(Area::of(luma))
        .into_iter()
        .flat_map(|area| {
            (area.top..area.bottom).flat_map(move |y| &luma.row(y)[area.left..area.right])
        });
    let (least, most) = rows.fold((u8::MAX, 0), |(least, most), &level| {
        (least.min(level), most.max(level))
    });
    most.saturating_sub(least)
}

fn patch(luma: &Plane, rect: Rect, zoom: f32) -> Option<Plane> {
    let area = Area::from(rect).shared_with(Area::of(luma))?;
    let size = [area.width(), area.height()].map(|side| (side as f32 * zoom).round() as usize);
    size.iter()
        .all(|&side| side >= 4)
        .then(|| ops::resized_plane(luma, area, size))
}

/// Whether two lines whose pixels correlate by `score` say the same. A stained line is misread, and
/// then its pixels are the better witness.
fn reads_alike(ours: &Line, theirs: &Line, score: f32) -> bool {
    same_text(&ours.text, &theirs.text)
        || (ours.confidence < 0.95
            && (score > ANYWHERE || likeness(&ours.text, &theirs.text) > 0.5))
}

impl Alignment<'_> {
    /// Where the pixels of element `cue` are, near the place that its neighbours give it.
    pub fn search_near(&self, cue: usize) -> Result<Option<(Rect, f32)>, ModelError> {
        let element = &self.source.elements[cue];
        let middle = element.rect.centre();
        // What floats over a map keeps its place on the screen, however its neighbours move.
        let heights = [self.expected_y(middle), middle.y * self.layout.pitch];
        let found = (heights.into_iter())
            .take(1 + usize::from((heights[0] - heights[1]).abs() > BAND))
            .find_map(|y| self.search_rect(element.rect, element.wordy, y))
            .filter(|_| element.rect.longer_side() > SMALLEST);
        self.if_read_alike(cue, found)
    }

    /// Where the pixels of element `cue` are in its own column of the target's row at height `y`.
    /// That leaves so little doubt that they may be as blurred and washed out as a camera shows them.
    pub fn search_row(&self, cue: usize, y: f32) -> Result<Option<(Rect, f32)>, ModelError> {
        let was = self.source.elements[cue].rect;
        let coarse = (was.width().min(was.height()) / SMALLEST / 1.5).clamp(1.0, COARSE);
        let matches = self.matches_at(was, self.source.elements[cue].wordy, y, NEAR, coarse);
        let fitting = matches.into_iter().filter_map(|(is, score)| {
            let fit = self.layout.column_fit(was, is);
            let in_row = (is.centre().y - y).abs() < 1.5 * NEAR;
            let is_inked = spread(&self.target.luma, is) >= FAINTEST;
            (score > IN_ROW && fit > 0.5 && in_row && is_inked)
                .then_some(((is, score), score + fit))
        });
        self.if_read_alike(cue, best_by(fitting, |it| it.1).map(|it| it.0))
    }

    /// `found`, unless `cue` is a line that says something else.
    fn if_read_alike(
        &self,
        cue: usize,
        found: Option<(Rect, f32)>,
    ) -> Result<Option<(Rect, f32)>, ModelError> {
        let (Some((is, score)), true) = (found, self.source.elements[cue].wordy) else {
            return Ok(found);
        };
        let agrees = reads_alike(self.source.reading(cue)?, &self.target.read(is)?, score);
        Ok(found.filter(|_| agrees))
    }

    /// The target's unpaired element whose pixels the source shows at `spot`, with the place that they have there.
    /// This needs no element of the source, where a stain or a watermark may have spoilt it.
    pub fn search_back(&self, spot: Spot) -> Result<Option<(Rect, usize, f32)>, ModelError> {
        let touch = Rect::from(spot);
        let voters = self.voters(touch, None);
        let free = |&to: &usize| {
            self.owner(to).is_none_or(|owner| {
                !self.is_recognised(owner)
                    || self.source.elements[owner].rect.distance(touch) < NEAR
            })
        };
        let beside = (0..self.source.elements.len()).filter(|&line| {
            let line = &self.source.elements[line];
            line.wordy && line.rect.gap_y(touch) < NEAR && line.rect.gap_x(touch) > NEAR
        });
        let name = best_by(beside, |&line| {
            -self.source.elements[line].rect.distance(touch)
        });
        // What every row has must be that of the row that says the same.
        let in_its_row = |&to: &usize| {
            let is = self.target.elements[to].rect;
            let is_beside =
                |(name, _): (usize, _)| self.target.elements[name].rect.gap_y(is) < NEAR;
            name.is_none_or(|name| {
                self.partner(name).is_some_and(is_beside) || !self.target.repeats_in_column(to)
            })
        };
        let mut found = Vec::new();
        for to in (0..self.target.elements.len())
            .filter(free)
            .filter(in_its_row)
        {
            let Element {
                rect: is,
                wordy,
                textured,
                ..
            } = self.target.elements[to];
            let [width, height] = [is.width(), is.height()].map(|side| side / self.layout.zoom);
            let row = Rect {
                left: is.left / self.layout.zoom,
                right: is.right / self.layout.zoom,
                ..touch
            };
            let plausible = wordy
                || self
                    .layout
                    .support(&voters, touch, is)
                    .max(self.layout.support(&voters, row, is))
                    .max(self.layout.edge_fit(touch, is))
                    > 0.15;
            if textured || !plausible || height > PICTURE || is.longer_side() < SMALLEST {
                continue;
            }
            let Some(window) = Area::from(touch.grown(width + NEAR, height + NEAR))
                .shared_with(Area::of(&self.source.luma))
            else {
                continue;
            };
            let patches = ZOOMS.into_iter().filter_map(|factor| {
                patch(
                    &self.target.luma,
                    is.grown(MARGIN, MARGIN),
                    factor / self.layout.zoom,
                )
            });
            let matches =
                patches.flat_map(|patch| ops::best_matches(&self.source.luma, window, &patch, 1));
            if let Some((area, score)) =
                best_by(matches, |(_, score)| *score).filter(|(_, score)| *score > STAINED)
            {
                let was = Rect::from(area).grown(-MARGIN, -MARGIN);
                let support = self
                    .layout
                    .support(&voters, was, is)
                    .max(self.layout.edge_fit(was, is));
                if spread(&self.source.luma, was) >= FAINTEST && (wordy || support > 0.4) {
                    found.push((was, to, score, score + 0.5 * support));
                }
            }
        }
        let Some((was, to, score, _)) = best_by(found, |found| found.3) else {
            return Ok(None);
        };
        let agrees = !self.target.elements[to].wordy
            || reads_alike(&self.source.read(was)?, self.target.reading(to)?, score);
        Ok(agrees.then_some((was, to, score)))
    }

    /// The places within `reach` dp of height `y` that look most like `inked`, with their
    /// correlations, when both screens are made `coarse` times smaller.
    fn matches_at(
        &self,
        inked: Rect,
        wordy: bool,
        y: f32,
        reach: f32,
        coarse: f32,
    ) -> Vec<(Rect, f32)> {
        let was = inked.grown(MARGIN, MARGIN).within(self.source.bounds);
        let band = Rect {
            top: y,
            bottom: y,
            ..self.target.bounds
        };
        let band = band
            .grown(0.0, reach + was.height())
            .within(self.target.bounds);
        let Some(plane) = patch(&self.target.luma, band, 1.0 / coarse) else {
            return Vec::new();
        };
        let (whole, band) = (Rect::from(Area::of(&plane)), Rect::from(Area::from(band)));
        let place = |area: Area| {
            let corner = |corner| band.at(whole.shares(Rect::from(area).at(corner)));
            Rect::from(corner([0.0; 2]))
                .union(corner([1.0; 2]).into())
                .grown(-MARGIN, -MARGIN)
        };
        let zooms = ZOOMS.map(|factor| factor * self.layout.zoom);
        // Large fonts leave icons as they are, and blur widens only what the zoom is measured on.
        let unscaled = (!wordy && (self.layout.zoom > LARGE_FONTS || coarse > 1.0)).then_some(1.0);
        (zooms.into_iter().chain(unscaled))
            .filter_map(|zoom| patch(&self.source.luma, was, zoom / coarse))
            .flat_map(|patch| ops::best_matches(&plane, Area::of(&plane), &patch, 8))
            .map(|(area, score)| (place(area), score))
            .collect()
    }

    fn search_rect(&self, inked: Rect, wordy: bool, y: f32) -> Option<(Rect, f32)> {
        let voters = self.voters(inked, None);
        let contrast = spread(&self.source.luma, inked.grown(MARGIN, MARGIN));
        let fitting = (self.matches_at(inked, wordy, y, BAND, 1.0).into_iter())
            .filter(|(_, score)| *score > IN_PLACE)
            .filter_map(|(is, score)| {
                let support = self
                    .layout
                    .support(&voters, inked, is)
                    .max(self.layout.edge_fit(inked, is));
                let stays =
                    score > ANYWHERE && (is.top - inked.top * self.layout.pitch).abs() < NEAR;
                let support = match stays {
                    true => support.max(self.layout.column_fit(inked, is)),
                    false => support,
                };
                let visible = spread(&self.target.luma, is) >= FAINTEST.max(contrast / 4);
                (support > 0.4 && visible && !self.is_taken(inked, is))
                    .then_some((is, score, support))
            });
        best_by(fitting, |(_, score, support)| 2.0 * score + support)
            .map(|(is, score, _)| (is, score))
    }

    /// Whether what lies at `is` on the target is something that the source has elsewhere than at `was`.
    fn is_taken(&self, was: Rect, is: Rect) -> bool {
        self.all()
            .filter(|&(from, ..)| self.is_recognised(from))
            .any(|(from, to, _)| {
                let (theirs_was, theirs) = self.rects(from, to);
                theirs.contains(is.centre().into()) && theirs_was.distance(was) > 4.0
            })
    }

    /// Where the part of a photo or a map around `spot` is, at the size of widgets or of the screen.
    pub fn search_photo(&self, spot: Spot) -> Option<(Spot, f32)> {
        let was = Rect::from(spot)
            .grown(PHOTO_PATCH, PHOTO_PATCH)
            .within(self.source.cell_at(spot).grown(8.0, 8.0))
            .within(self.source.bounds);
        let target = patch(&self.target.luma, self.target.bounds, 1.0 / COARSE)?;
        let (zoom, wide) = (
            self.layout.zoom,
            self.target.bounds.width() / self.source.bounds.width(),
        );
        let (least, most) = (
            0.8 * zoom.min(wide),
            (1.25 * zoom.max(wide)).min(2.2 * zoom),
        );
        let zooms = std::iter::successors(Some(least), |zoom| {
            Some(zoom * 1.12).filter(|&next| next < most)
        });
        let patches = zooms.filter_map(|zoom| patch(&self.source.luma, was, zoom / COARSE));
        let matches: Vec<_> = patches
            .flat_map(|patch| ops::best_matches(&target, Area::of(&target), &patch, 2))
            .collect();
        let &(area, score) = best_by(&matches, |(_, score)| *score)?;
        let alone = matches
            .iter()
            .all(|(other, rival)| other.shared_with(area).is_some() || *rival < score - 0.05);
        let [x, y] = was.shares(spot);
        let at = |start: usize, length: usize, share: f32| {
            (start as f32 + share * length as f32) * COARSE / PX_PER_DP
        };
        (score > ANYWHERE && alone).then(|| {
            (
                Spot {
                    x: at(area.left, area.width(), x),
                    y: at(area.top, area.height(), y),
                },
                score,
            )
        })
    }
}
