//! The texts that two screens share → where a place on one lies on the other.

use super::marks::is_in_body;
use super::{Item, items, paired, reads_as, shows_list};
use crate::vision::dp::{Rect, Spot, best_by, disparity};
use crate::vision::{ModelError, Scene};

/// How many of the nearest anchors each give a place.
const NEAREST: usize = 3;

/// What ends within this many dp of the right edge keeps to that edge on a narrower screen.
const ROW_END: f32 = 64.0;

/// Dp by which system bars move the middle of an app's screen.
const DOUBT: f32 = 20.0;

/// The dp under a line of prose in which its paragraph may end, and a line's pitch over its height.
const PARAGRAPH: f32 = 80.0;
const LINE_PITCH: f32 = 1.5;

/// A card at the foot of the screen begins within this many dp of it.
const CARD: f32 = 200.0;

/// The lines of an icon's row lie within this many dp of it, and a column's icons within this many.
const ROW: f32 = 24.0;
const ALIGNED: f32 = 3.0;

/// One way to lay a screen over another: a spot that both have, and a zoom across and down.
pub struct Way {
    from: Spot,
    to: Spot,
    zoom: [f32; 2],
}

impl Way {
    /// Where it puts `rect`. A zoom magnifies the doubt about that too.
    pub fn carry(&self, rect: Rect) -> Rect {
        let Spot { x, y } = rect.centre();
        let across = self.to.x + (x - self.from.x) * self.zoom[0];
        let down = self.to.y + (y - self.from.y) * self.zoom[1];
        let [wider, taller] = self.zoom.map(|zoom| DOUBT * (zoom - 1.0).max(0.0));
        moved(rect, [across - x, down - y]).grown(wider, taller)
    }
}

/// What two screens share.
pub struct Anchors<'a> {
    from: &'a Scene,
    to: &'a Scene,
    /// Each item of the first screen, with its partner on the second.
    pub pairs: Vec<(Item<'a>, Option<Item<'a>>)>,
}

impl<'a> Anchors<'a> {
    pub fn new(from: &'a Scene, to: &'a Scene) -> Self {
        Self {
            from,
            to,
            pairs: paired(from, to),
        }
    }

    /// The pairs of lines of text. Shapes in photos and maps pair by chance.
    pub fn lines(&self) -> impl Iterator<Item = (Item<'a>, Item<'a>)> + Clone {
        let pairs = self
            .pairs
            .iter()
            .filter_map(|(item, partner)| Some((*item, (*partner)?)));
        pairs.filter(|(item, partner)| item.wordy && partner.wordy)
    }

    fn rects(&self) -> impl Iterator<Item = (Rect, Rect)> + Clone {
        self.lines()
            .map(|(item, partner)| (item.rect, partner.rect))
    }

    /// Where the nearest line of text puts `rect` on the second screen.
    pub fn beside(&self, rect: Rect) -> Option<Rect> {
        beside(rect, self.rects())
    }

    /// Every way in which the second screen could show what is at `rect`: beside each of its
    /// neighbours, in proportion, and in a picture that is centred or fitted to the width. What
    /// leads a line of text stays with it.
    pub fn ways(&self, rect: Rect) -> Vec<Way> {
        let mut near: Vec<_> = self.rects().collect();
        near.sort_by(|a, b| a.0.distance(rect).total_cmp(&b.0.distance(rect)));
        let (was, is) = (self.from.bounds, self.to.bounds);
        let widening = is.width() / was.width();
        let about = |from: Spot, to: Spot, zoom| Way { from, to, zoom };
        let leads = |(line, _): &&(Rect, Rect)| {
            line.gap_y(rect) < 0.0 && (0.0..ROW).contains(&(line.left - rect.right))
        };
        if let Some((from, to)) = near
            .iter()
            .find(leads)
            .filter(|_| rect.height() < 3.0 * ROW)
        {
            return vec![about(from.at([0.0, 0.5]), to.at([0.0, 0.5]), [1.0; 2])];
        }
        let mut ways = vec![
            about(
                was.centre(),
                is.centre(),
                [widening, is.height() / was.height()],
            ),
            about(was.centre(), is.centre(), [widening; 2]),
            about(was.centre(), is.centre(), [1.0; 2]),
        ];
        for (from, to) in near.into_iter().take(NEAREST) {
            let (from, to) = (from.at([0.0, 0.5]), to.at([0.0, 0.5]));
            let from_edge =
                |x: f32, other: f32, zoom| about(Spot { x, ..from }, Spot { x: other, ..to }, zoom);
            ways.extend([
                about(from, to, [1.0; 2]),
                from_edge(was.right, is.right, [1.0; 2]),
                from_edge(0.0, 0.0, [widening, 1.0]),
                from_edge(0.0, 0.0, [widening; 2]),
            ]);
        }
        // A line of prose that wraps otherwise pushes down what follows it, or pulls it up.
        let wrapped = self.pairs.iter().find(|(item, partner)| {
            let above = (0.0..PARAGRAPH).contains(&(rect.top - item.rect.bottom));
            item.wordy && partner.is_none() && above && item.rect.width() > was.width() / 2.0
        });
        if let Some(((line, _), place)) = wrapped.zip(self.beside(rect)) {
            ways.extend([-2.0, -1.0, 1.0, 2.0].map(|lines| {
                let to = moved(place, [0.0, lines * LINE_PITCH * line.rect.height()]);
                about(rect.centre(), to.centre(), [1.0; 2])
            }));
        }
        ways
    }

    /// The places that [`Self::ways`] give for `rect`.
    pub fn places(&self, rect: Rect) -> Vec<Rect> {
        self.ways(rect).iter().map(|way| way.carry(rect)).collect()
    }

    /// Whether `rect` lies where the second screen's content does.
    pub fn is_in_view(&self, rect: Rect) -> bool {
        is_in_body(rect, self.to)
    }

    /// Whether `rect` lies in a grid of photos, which the second screen has too and fills in its own way.
    pub fn is_in_grid(&self, rect: Rect) -> bool {
        let grid = self
            .from
            .tiles
            .iter()
            .map(|tile| tile.shown)
            .reduce(Rect::union);
        !self.to.tiles.is_empty() && grid.is_some_and(|grid| grid.gap_y(rect) < 0.0)
    }

    /// The partner of `item`. One that has none by its look gets the nearest free line that reads the same.
    pub fn partner(&mut self, item: &Item<'a>) -> Result<Option<Item<'a>>, ModelError> {
        let Some(own) = self.pairs.iter().position(|(it, _)| it.index == item.index) else {
            return Ok(None);
        };
        if self.pairs[own].1.is_none() && item.wordy {
            let is_free = |other: &Item| {
                !self
                    .pairs
                    .iter()
                    .any(|(_, it)| it.is_some_and(|it| it.index == other.index))
            };
            let place = self.beside(item.rect).unwrap_or(item.rect);
            let alike = |other: &Item| {
                other.wordy && disparity(other.rect.width(), item.rect.width()) < 1.6
            };
            let mut lines: Vec<_> = items(self.to).filter(alike).filter(is_free).collect();
            lines.sort_by(|a, b| a.rect.distance(place).total_cmp(&b.rect.distance(place)));
            for line in lines.into_iter().take(NEAREST) {
                if self.pairs[own].1.is_none()
                    && reads_as(&item.reading()?.text, &line.reading()?.text)
                {
                    self.pairs[own].1 = Some(line);
                }
            }
        }
        Ok(self.pairs[own].1)
    }

    /// Whether an icon of a column of them has its `partner` beside other lines than its own.
    pub fn is_in_other_row(&self, item: &Item<'_>, partner: &Item<'_>) -> bool {
        let in_column = |other: &Item<'_>| {
            !other.wordy && (other.rect.centre().x - item.rect.centre().x).abs() < ALIGNED
        };
        let mut row = self
            .rects()
            .filter(|(from, _)| from.gap_y(item.rect) < ROW / 2.0)
            .peekable();
        !item.wordy
            && items(self.from).filter(in_column).count() > 2
            && row.peek().is_some()
            && row.all(|(_, to)| to.gap_y(partner.rect) > ROW)
    }

    /// Whether the second screen has anything between two of its lines, such as wrapped text.
    pub fn has_between(&self, upper: Rect, lower: Rect) -> bool {
        items(self.to).any(|item| {
            item.wordy
                && item.rect.gap_x(upper) < 0.0
                && (upper.bottom..lower.top).contains(&item.rect.centre().y)
        })
    }

    /// Whether `rect` lies on a card at the foot of both screens, which holds all that `is_new`.
    /// Such a card keeps to the bottom, so every screen has room for all of it.
    pub fn is_on_card(&self, rect: Rect, is_new: impl Fn(Rect) -> bool) -> bool {
        let mut news = self.rects().filter(|(from, _)| is_new(*from));
        let is_low = |(from, to): (Rect, Rect)| {
            (self.from.bounds.bottom - from.top).max(self.to.bounds.bottom - to.top) < CARD
        };
        news.clone().all(is_low) && news.any(|(from, _)| from.bottom <= rect.top)
    }

    /// Whether the second screen has room for `rect`: its row is there, or its neighbours above
    /// and below both put it in view.
    pub fn would_show(&self, rect: Rect) -> bool {
        // A list and the bars fit themselves to the width. A map is cut off at the sides.
        let fits_itself = shows_list(self.from) || !is_in_body(rect, self.from);
        let is_whole = |place: Rect| place.left >= 0.0 && place.right <= self.to.bounds.right;
        if !fits_itself && self.beside(rect).is_some_and(|place| !is_whole(place)) {
            return false;
        }
        let on_side = |below: bool| {
            let side = self
                .rects()
                .filter(|(from, _)| (from.centre().y > rect.centre().y) == below);
            beside(rect, side).is_none_or(|place| is_in_body(place, self.to))
        };
        // A footer or a card that follows it on the first screen may have come up over it.
        let side = |below: bool| {
            self.rects()
                .filter(move |(from, _)| (from.top > rect.bottom) == below)
        };
        let is_covered = |place: Rect| {
            side(true).any(|(from, to)| {
                let keeps_to_bottom = ((self.from.bounds.bottom - from.bottom)
                    - (self.to.bounds.bottom - to.bottom))
                    .abs()
                    < 2.0 * DOUBT;
                keeps_to_bottom
                    && to.top - place.bottom < (from.top - rect.bottom - DOUBT).min(DOUBT)
            })
        };
        if is_in_body(rect, self.from) && beside(rect, side(false)).is_some_and(is_covered) {
            return false;
        }
        let is_title = !is_in_body(rect, self.from) && rect.top < self.from.bounds.centre().y;
        match beside(
            rect,
            self.rects().filter(|(from, _)| from.gap_y(rect) < 0.0),
        ) {
            Some(place) => {
                self.to.bounds.contains(place.centre().into())
                    || self.from.bounds.right - rect.right < ROW_END
            }
            None => is_title || (on_side(false) && on_side(true)),
        }
    }
}

fn beside(rect: Rect, anchors: impl Iterator<Item = (Rect, Rect)>) -> Option<Rect> {
    best_by(anchors, |(from, _)| -from.distance(rect)).map(|anchor| moved(rect, shift(anchor)))
}

fn shift((from, to): (Rect, Rect)) -> [f32; 2] {
    [to.left - from.left, to.centre().y - from.centre().y]
}

fn moved(rect: Rect, [across, down]: [f32; 2]) -> Rect {
    Rect {
        left: rect.left + across,
        top: rect.top + down,
        right: rect.right + across,
        bottom: rect.bottom + down,
    }
}
