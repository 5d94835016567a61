//! How well a place on the target agrees with a place on the source, by the rules of layouts.

use crate::vision::dp::Rect;

/// How many of the nearest anchors have a say.
const VOTERS: usize = 6;
/// Dp by which neighbours may shift against each other, and the share of their distance on top.
const SLACK: f32 = 6.0;
const STRETCH: f32 = 0.2;
/// Dp by which the system bars of two devices may differ.
const BAR_SLACK: f32 = 26.0;
/// Within this many dp of the top or the bottom, a widget may be fixed to that edge.
const EDGE_ZONE: f32 = 130.0;

/// One thing on the source and on the target.
#[derive(Debug, Clone, Copy)]
pub struct Anchor {
    pub from: Rect,
    pub to: Rect,
    /// How much it counts, up to 1.
    pub trust: f32,
}

/// The relation between two screens.
#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub from: Rect,
    pub to: Rect,
    /// The target's size of a widget over the source's.
    pub zoom: f32,
    /// The same for the distance between rows, which large fonts leave nearly alone.
    pub pitch: f32,
}

/// 1 for no error, a half at about two thirds of `slack`, a quarter at `slack`.
fn fit(error: f32, slack: f32) -> f32 {
    (1.0 + (error / slack).powi(2)).powi(-2)
}

fn edges(rect: Rect) -> [f32; 3] {
    [rect.left, rect.centre().x, rect.right]
}

/// The anchors that say most about `rect`, with weights in place of their trust. Those in its row come first.
pub fn voters(anchors: impl Iterator<Item = Anchor>, rect: Rect) -> Vec<Anchor> {
    let weigh = |anchor: Anchor| {
        let distance = rect.gap_y(anchor.from).max(0.0) + 0.1 * rect.gap_x(anchor.from).max(0.0);
        Anchor {
            trust: anchor.trust / (distance + 16.0).powi(2),
            ..anchor
        }
    };
    let mut voters: Vec<Anchor> = anchors.map(weigh).collect();
    if voters.len() > VOTERS {
        voters.select_nth_unstable_by(VOTERS, |a, b| b.trust.total_cmp(&a.trust));
        voters.truncate(VOTERS);
    }
    voters.sort_by(|a, b| b.trust.total_cmp(&a.trust));
    voters
}

impl Layout {
    /// How well `to` keeps the place of `from` across the screen: from an edge, from the middle, or in proportion.
    pub fn column_fit(&self, from: Rect, to: Rect) -> f32 {
        let (width, wide) = (self.from.width(), self.to.width());
        let ([left, middle, right], [to_left, to_middle, to_right]) = (edges(from), edges(to));
        let kept = |was: f32, is: f32| {
            let error = (is / self.zoom - was)
                .abs()
                .min((is / self.pitch - was).abs());
            fit(error, 2.0 * SLACK + 0.12 * was.abs())
        };
        // A widget hangs on the edge that it is nearer to.
        let leaning = |distance: f32| (1.4 - distance / width).min(1.0);
        let fits = [
            kept(left, to_left) * leaning(left),
            kept(middle, to_middle) * leaning(middle),
            kept(width - right, wide - to_right) * leaning(width - right),
            kept(middle - width / 2.0, to_middle - wide / 2.0),
            fit(to_middle / wide - middle / width, 0.05),
            fit(to_left / wide - left / width, 0.03),
        ];
        fits.into_iter().fold(0.0, f32::max)
    }

    /// How well `to` keeps the height of `from` above or below `anchor`.
    pub fn row_fit(&self, anchor: &Anchor, from: Rect, to: Rect) -> f32 {
        let (was, is) = (
            from.centre().y - anchor.from.centre().y,
            to.centre().y - anchor.to.centre().y,
        );
        fit(
            (is / self.zoom - was)
                .abs()
                .min((is / self.pitch - was).abs()),
            SLACK + STRETCH * was.abs(),
        )
    }

    fn beside_fit(&self, anchor: &Anchor, from: Rect, to: Rect) -> f32 {
        let offsets = |rect: Rect, anchor: Rect| {
            let (ours, theirs) = (edges(rect), edges(anchor));
            [
                ours[0] - theirs[0],
                ours[1] - theirs[1],
                ours[2] - theirs[2],
                ours[0] - theirs[2],
                ours[2] - theirs[0],
            ]
        };
        let kept =
            |(was, is): (f32, f32)| fit(is / self.zoom - was, 1.5 * SLACK + 0.12 * was.abs());
        offsets(from, anchor.from)
            .into_iter()
            .zip(offsets(to, anchor.to))
            .map(kept)
            .fold(0.0, f32::max)
    }

    /// How well `to` keeps the distance of `from` to the top or the bottom, if it is near either.
    pub fn edge_fit(&self, from: Rect, to: Rect) -> f32 {
        let (was, is) = (from.centre().y, to.centre().y);
        let kept = |was: f32, is: f32| {
            if was < EDGE_ZONE {
                fit(is / self.pitch - was, BAR_SLACK + STRETCH * was)
            } else {
                0.0
            }
        };
        kept(was, is).max(kept(self.from.bottom - was, self.to.bottom - is))
            * self.column_fit(from, to)
    }

    /// How well `to` lies among the `voters` as `from` does, 0 to 1.
    pub fn support(&self, voters: &[Anchor], from: Rect, to: Rect) -> f32 {
        let column = self.column_fit(from, to);
        // The screen's edges vote too, faintly, so that a screen without anchors still has an answer.
        let (was, is) = (from.centre().y, to.centre().y);
        let edge = |was: f32, is: f32| {
            (
                0.3 / (was + 16.0).powi(2),
                column * fit(is / self.pitch - was, BAR_SLACK + 0.1 * was),
            )
        };
        let near_edge = match was < self.from.bottom - EDGE_ZONE {
            true => edge(was, is),
            false => edge(self.from.bottom - was, self.to.bottom - is),
        };
        let vote = |anchor: &Anchor| {
            (
                anchor.trust,
                self.row_fit(anchor, from, to)
                    * self.beside_fit(anchor, from, to).max(0.9 * column),
            )
        };
        let (weight, sum) = voters
            .iter()
            .map(vote)
            .chain([near_edge])
            .fold((0.0, 0.0), |(all, sum), (weight, fit)| {
                (all + weight, sum + weight * fit)
            });
        sum / weight
    }
}
