//! Pairs the elements of two screens: first those whose look is unique, then the rest by their neighbours.

use std::iter::repeat_n;

use super::layout::{Anchor, Layout, voters};
use crate::stats::quantile;
use crate::vision::dp::{Rect, disparity};
use crate::vision::widget::PICTURE;
use crate::vision::{Element, Scene};

/// Looks that are at least this alike, and this far ahead of any rival, pair wherever they are.
const SEED: f32 = 0.7;
const SEED_LEAD: f32 = 0.12;
/// Looks that are at least this alike pair where the neighbours agree.
pub const ALIKE: f32 = 0.55;
/// The least support for a pair that looks alike, and for one that only has the same place.
const LOOK_SUPPORT: f32 = 0.3;
const PLACE_SUPPORT: f32 = 0.45;
/// A pair waits for a later round, with more anchors, while a rival is within this of it.
const LEADS: [f32; 3] = [0.25, 0.12, 0.03];
const ROUNDS_PER_LEAD: usize = 6;

/// Why two elements are paired.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// They read the same.
    Text,
    /// Nothing else looks like them.
    Unique,
    /// They look alike, and lie alike among their neighbours.
    Alike,
    /// They only lie alike.
    Place,
}

/// Which element of the target each one of the source is.
pub struct Alignment<'a> {
    pub source: &'a Scene,
    pub target: &'a Scene,
    pub layout: Layout,
    /// The likeness of every two looks, a row for each element of the source.
    looks: Vec<f32>,
    pairs: Vec<Option<(usize, Basis)>>,
    owners: Vec<Option<usize>>,
}

impl<'a> Alignment<'a> {
    /// Pairs all that looks alike.
    pub fn new(source: &'a Scene, target: &'a Scene) -> Self {
        let row = |from: &'a Element| {
            target.elements.iter().map(|to| {
                match from.in_status_bar() == to.in_status_bar() || from.wordy {
                    true => from.look.likeness(&to.look),
                    false => 0.0,
                }
            })
        };
        let mut this = Self {
            source,
            target,
            layout: Layout {
                from: source.bounds,
                to: target.bounds,
                zoom: 1.0,
                pitch: 1.0,
            },
            looks: source.elements.iter().flat_map(row).collect(),
            pairs: vec![None; source.elements.len()],
            owners: vec![None; target.elements.len()],
        };
        this.seed();
        this.measure();
        this.drop_strays();
        this.grow(Basis::Alike);
        this
    }

    pub fn look(&self, from: usize, to: usize) -> f32 {
        self.looks[from * self.owners.len() + to]
    }

    pub fn partner(&self, from: usize) -> Option<(usize, Basis)> {
        self.pairs[from]
    }

    pub fn owner(&self, to: usize) -> Option<usize> {
        self.owners[to]
    }

    pub fn rects(&self, from: usize, to: usize) -> (Rect, Rect) {
        (
            self.source.elements[from].rect,
            self.target.elements[to].rect,
        )
    }

    /// Pairs two elements, freeing their partners.
    pub fn pair(&mut self, from: usize, to: usize, basis: Basis) {
        self.release(from);
        if let Some(owner) = self.owners[to] {
            self.release(owner);
        }
        (self.pairs[from], self.owners[to]) = (Some((to, basis)), Some(from));
    }

    fn release(&mut self, from: usize) {
        if let Some((to, _)) = self.pairs[from].take() {
            self.owners[to] = None;
        }
    }

    /// Notes that two elements differ, though they look alike.
    pub fn tell_apart(&mut self, from: usize, to: usize) {
        self.looks[from * self.owners.len() + to] = 0.0;
        if self.owners[to] == Some(from) {
            self.release(from);
        }
    }

    /// Pairs again whatever was paired by its neighbours.
    pub fn regrow(&mut self) {
        for from in 0..self.pairs.len() {
            if matches!(self.pairs[from], Some((_, Basis::Alike | Basis::Place))) {
                self.release(from);
            }
        }
        self.grow(Basis::Alike);
    }

    /// Every pair: the source's element, the target's, and why.
    pub fn all(&self) -> impl Iterator<Item = (usize, usize, Basis)> {
        self.pairs
            .iter()
            .enumerate()
            .filter_map(|(from, pair)| pair.map(|(to, basis)| (from, to, basis)))
    }

    /// The pairs that say most about `rect`, which lies on `ground`; what overlaps it has no say.
    pub fn voters(&self, rect: Rect, ground: Option<u8>) -> Vec<Anchor> {
        let anchor = |(from, to, basis): (usize, usize, Basis)| {
            let element = &self.source.elements[from];
            let sure = match basis {
                Basis::Text | Basis::Unique => 1.0,
                Basis::Alike => 0.6,
                Basis::Place => 0.3,
            };
            let same_panel = ground.is_none_or(|ground| ground.abs_diff(element.ground) < 24);
            let weighty = (element.rect.longer_side() / 20.0).min(1.0)
                * if element.in_status_bar() || element.textured {
                    0.2
                } else {
                    1.0
                };
            let trust = sure * weighty * if same_panel { 1.0 } else { 0.4 };
            Anchor {
                from: element.rect,
                to: self.target.elements[to].rect,
                trust,
            }
        };
        voters(
            self.all().map(anchor).filter(|anchor| anchor.from != rect),
            rect,
        )
    }

    /// How well the two lie alike among the other pairs, 0 to 1.
    pub fn support(&self, from: usize, to: usize) -> f32 {
        let (was, is) = self.rects(from, to);
        self.layout.support(
            &self.voters(was, Some(self.source.elements[from].ground)),
            was,
            is,
        )
    }

    /// By what factor the two differ in height, beyond the zoom.
    pub fn misfit(&self, from: usize, to: usize) -> f32 {
        let (was, is) = self.rects(from, to);
        disparity(was.height() * self.layout.zoom + 2.0, is.height() + 2.0)
    }

    fn seed(&mut self) {
        let all =
            (0..self.pairs.len()).flat_map(|from| (0..self.owners.len()).map(move |to| (from, to)));
        let scored: Vec<_> = all
            .map(|(from, to)| (from, to, self.look(from, to)))
            .filter(|pair| pair.2 > SEED - SEED_LEAD)
            .collect();
        for (from, to) in self.leaders(&scored, SEED_LEAD) {
            let (was, is) = self.rects(from, to);
            if self.look(from, to) > SEED
                && was.longer_side() > 9.0
                && disparity(was.height(), is.height()) < 2.5
            {
                self.pair(from, to, Basis::Unique);
            }
        }
    }

    /// The pairs that score at least `lead` more than any other pair of either element.
    fn leaders(&self, scored: &[(usize, usize, f32)], lead: f32) -> Vec<(usize, usize)> {
        let mut tops =
            [self.pairs.len(), self.owners.len()].map(|count| vec![[f32::MIN; 2]; count]);
        for &(from, to, score) in scored {
            for (side, index) in [(0, from), (1, to)] {
                let [first, second] = tops[side][index];
                tops[side][index] = [first.max(score), second.max(first.min(score))];
            }
        }
        let ahead = |&&(from, to, score): &&(usize, usize, f32)| {
            score - tops[0][from][1].max(tops[1][to][1]) >= lead
        };
        scored
            .iter()
            .filter(ahead)
            .map(|&(from, to, _)| (from, to))
            .collect()
    }

    /// Frees icons that were paired far from their place, while something like them is in it.
    /// Two switches that have swapped their states would otherwise swap their rows.
    fn drop_strays(&mut self) {
        let stray = |&(from, to, _): &(usize, usize, Basis)| {
            let in_place = |other: usize| {
                other != to
                    && self.look(from, other) > 0.3
                    && self.misfit(from, other) < 1.6
                    && self.support(from, other) > 0.6
            };
            !self.source.elements[from].wordy
                && self.support(from, to) < 0.15
                && (0..self.owners.len()).any(in_place)
        };
        let strays: Vec<_> = self.all().filter(stray).collect();
        strays.into_iter().for_each(|(from, ..)| self.release(from));
    }

    /// Takes the zoom and the pitch from the pairs so far.
    fn measure(&mut self) {
        let fixed_size = |from: usize| {
            self.source.is_content(from) && self.source.elements[from].rect.height() < PICTURE
        };
        let content = self.all().filter(|&(from, ..)| fixed_size(from));
        let mut rects: Vec<_> = content.map(|(from, to, _)| self.rects(from, to)).collect();
        rects.sort_by(|a, b| a.0.centre().y.total_cmp(&b.0.centre().y));
        // A long line measures the zoom more finely than an icon does, so it has more votes.
        let votes = |(was, is): &(Rect, Rect)| {
            repeat_n(
                is.longer_side() / was.longer_side(),
                (was.longer_side().min(160.0) / 20.0).ceil() as usize,
            )
        };
        let zoom = quantile(rects.iter().flat_map(votes), 0.5).unwrap_or(1.0);
        let pitch = |pair: &[(Rect, Rect)]| {
            let (was, is) = (
                pair[1].0.centre().y - pair[0].0.centre().y,
                pair[1].1.centre().y - pair[0].1.centre().y,
            );
            (was > 24.0 && is > 0.0 && disparity(is / was, zoom) < 1.45).then_some(is / was)
        };
        self.layout.zoom = zoom;
        self.layout.pitch =
            quantile(rects.windows(2).filter_map(pitch).chain([zoom]), 0.5).unwrap_or(zoom);
    }

    fn may_pair(&self, from: usize, to: usize, basis: Basis) -> bool {
        let (was, is) = (&self.source.elements[from], &self.target.elements[to]);
        if basis == Basis::Alike {
            return self.look(from, to) > ALIKE && self.misfit(from, to) < 1.6;
        }
        let compact = disparity(
            was.rect.longer_side() * self.layout.zoom,
            is.rect.longer_side(),
        ) < 1.9;
        let short = was.rect.aspect().max(is.rect.aspect()) < 3.0;
        was.in_status_bar() == is.in_status_bar()
            && match (was.wordy, is.wordy) {
                (true, true) => self.misfit(from, to) < 1.55,
                (false, false) => compact && self.misfit(from, to) < 2.0,
                _ => short && compact && self.misfit(from, to) < 1.5,
            }
    }

    /// Pairs free elements that lie alike, outwards from the pairs so far.
    pub fn grow(&mut self, basis: Basis) {
        let least = if basis == Basis::Alike {
            LOOK_SUPPORT
        } else {
            PLACE_SUPPORT
        };
        let rivals = |from| {
            (0..self.owners.len())
                .filter(|&to| self.owners[to].is_none() && self.may_pair(from, to, basis))
                .collect::<Vec<_>>()
        };
        let mut open: Vec<_> = (0..self.pairs.len())
            .filter(|&from| self.pairs[from].is_none())
            .map(|from| (from, rivals(from)))
            .collect();
        for lead in LEADS {
            for _ in 0..ROUNDS_PER_LEAD {
                open.retain_mut(|(from, rivals)| {
                    rivals.retain(|&to| self.owners[to].is_none());
                    self.pairs[*from].is_none() && !rivals.is_empty()
                });
                let mut scored = Vec::new();
                for (from, rivals) in &open {
                    let was = &self.source.elements[*from];
                    let voters = self.voters(was.rect, Some(was.ground));
                    for &to in rivals {
                        let is = self.target.elements[to].rect;
                        let support = self.layout.support(&voters, was.rect, is);
                        if support > least {
                            scored.push((*from, to, support + 0.8 * self.look(*from, to).max(0.2)));
                        }
                    }
                }
                let leaders = self.leaders(&scored, lead);
                if leaders.is_empty() {
                    break;
                }
                leaders
                    .into_iter()
                    .for_each(|(from, to)| self.pair(from, to, basis));
            }
        }
    }
}
