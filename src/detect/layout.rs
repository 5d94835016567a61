//! Where the phone's screen lies in the picture, and which way up, over the whole video.

use std::time::Duration;

use super::observe::Observations;
use super::shots::Shot;
use super::status_bar::StatusBar;
use super::window::View;
use crate::geometry::{Rotation, VideoPoint, VideoRect, Viewport};
use crate::picture::Area;
use crate::vision::surround::Surround;
use crate::vision::{ModelError, Network};

/// A layout that lasts less is a transition, or a dark picture that happens to look like bars.
const LEAST_STAY: Duration = Duration::from_millis(600);
/// The compass is read once this share of the picture has changed and the picture is calm again.
const NEW_SCREEN: f32 = 0.3;
const CALM: f32 = 0.03;
/// The status bar is looked for after a smaller change too, as when a page of little text turns.
const SPARSE_SCREEN: f32 = 0.1;
/// By how much the compass must prefer sideways to upright, or upright to sideways.
const TURNED: f32 = 1.5;
const UPRIGHT: f32 = 0.3;

/// From when, the size of the picture, the screen between black bars, and the content's turn.
#[derive(Clone, Copy, PartialEq)]
struct Stay {
    since: Duration,
    size: [u32; 2],
    inset: Option<VideoRect>,
    turn: Rotation,
}

/// Watches the shots of one pass.
pub struct Layout {
    stays: Vec<Stay>,
    /// Tells which way up text is; loaded when first needed. Without it, content counts as upright.
    compass: Option<Option<Network>>,
    /// As it last showed upright. It tells the way up of screens that have too little text.
    status_bar: Option<StatusBar>,
    /// Some screens read as sideways, so only a change from upright counts as a turn.
    seen_upright: bool,
    /// For each block, whether it changed since the compass was last read; and when that began.
    stirred: Vec<bool>,
    upheaval: Option<(Duration, f32)>,
    /// The shots in the first picture size, with one of them as the scale.
    surround: Option<(Surround, [u32; 2], Area)>,
}

impl Layout {
    pub fn new(with_compass: bool) -> Self {
        Self {
            stays: Vec::new(),
            compass: with_compass.then_some(None),
            status_bar: None,
            seen_upright: false,
            stirred: Vec::new(),
            upheaval: None,
            surround: None,
        }
    }

    pub fn watch(&mut self, view: View<'_>) -> Result<(), ModelError> {
        let (shot, last) = (view.now, self.stays.last().copied());
        let mut stay = Stay {
            since: shot.at,
            size: shot.size,
            inset: shot.inset,
            turn: Rotation::R0,
        };
        let same_place = last.filter(|last| (last.size, last.inset) == (stay.size, stay.inset));
        stay.turn = same_place.map_or(Rotation::R0, |last| last.turn);

        self.stirred.resize(shot.change.data.len(), true);
        self.stirred
            .iter_mut()
            .zip(&shot.change.data)
            .for_each(|(stirred, &change)| *stirred |= change >= 24);
        if self
            .upheaval
            .is_none_or(|(_, most)| shot.changed() > 1.5 * most)
        {
            self.upheaval = Some((shot.at, shot.changed()));
        }
        if view.next.changed() < CALM
            || view.next.at > shot.at + LEAST_STAY / 2
            || view.next.at == shot.at
        {
            let (upheaval, most) = self.upheaval.take().unwrap_or((shot.at, 0.0));
            let count = |blocks: &[bool]| blocks.iter().filter(|&&stirred| stirred).count();
            let new_screen = count(&self.stirred) as f32 >= NEW_SCREEN * self.stirred.len() as f32;
            // A real turn takes the status bar from the top to a side, or back.
            let (mut turn, width) = (stay.turn, shot.change.width);
            if new_screen && 5 * count(&self.stirred[..width]) >= width {
                turn = self.read_compass(shot, turn)?;
            }
            let bar_changed = self.stirred.iter().take(2 * width).any(|&stirred| stirred);
            if (new_screen || most >= SPARSE_SCREEN) && shot.inset.is_none() {
                let (bar, luma) = (self.status_bar.take(), &shot.image.luma);
                let found = bar
                    .as_ref()
                    .filter(|_| bar_changed)
                    .and_then(|bar| bar.turn_in(luma));
                turn = found.unwrap_or(turn);
                // Text has confirmed the way up, or the bar has.
                let sure =
                    turn == Rotation::R0 && self.seen_upright && (new_screen || found.is_some());
                self.status_bar = sure.then(|| StatusBar::of(luma)).flatten().or(bar);
            }
            if new_screen || turn != stay.turn {
                self.stirred.fill(false);
            }
            if turn != stay.turn {
                stay.turn = turn;
                stay.since = upheaval.max(last.map_or(Duration::ZERO, |last| last.since));
            }
        }
        if same_place.is_none_or(|last| last.turn != stay.turn) {
            self.stays.push(stay);
        }

        let luma = &shot.image.luma;
        match &mut self.surround {
            None => self.surround = Some((Surround::new(luma), shot.size, Area::of(luma))),
            Some((surround, size, area))
                if (*size, *area) == (shot.size, Area::of(luma)) && shot.changed() > CALM / 4.0 =>
            {
                surround.add(luma);
            }
            Some(_) => {}
        }
        Ok(())
    }

    fn read_compass(&mut self, shot: &Shot, before: Rotation) -> Result<Rotation, ModelError> {
        let compass = match &mut self.compass {
            None => return Ok(before),
            Some(Some(compass)) => compass,
            Some(unloaded) => {
                unloaded.insert(Network::load(include_bytes!("../../models/compass.onnx"))?)
            }
        };
        let luma = &shot.image.luma;
        let votes = compass.run_on(
            &[luma],
            shot.inset.map_or(Area::of(luma), |inset| shot.area(inset)),
        )?;
        let vote = |turn: Rotation| votes[[0, turn as usize]];
        let sideways = if vote(Rotation::R90) > vote(Rotation::R270) {
            Rotation::R90
        } else {
            Rotation::R270
        };
        let lead = vote(sideways) - vote(Rotation::R0);
        self.seen_upright |= lead < -UPRIGHT;
        Ok(match lead {
            _ if lead > TURNED && self.seen_upright && !before.is_sideways() => sideways,
            _ if lead < -UPRIGHT => Rotation::R0,
            _ => before,
        })
    }

    /// The viewports. `touches` are the certain sightings of a dot, which lie on the screen.
    pub fn viewports(
        &self,
        seen: &Observations,
        touches: &[(Duration, VideoPoint)],
        on_desktop: bool,
    ) -> Vec<Viewport> {
        let holds = |rect: &VideoRect, since: Duration, until: Duration| {
            let during = &touches[touches.partition_point(|t| t.0 < since)
                ..touches.partition_point(|t| t.0 < until)];
            during
                .iter()
                .filter(|(_, point)| rect.distance(*point) > 0.05 * rect.short_side())
                .count()
                * 10
                <= during.len()
        };
        let framed = self.surround.as_ref().and_then(|(surround, size, whole)| {
            let rect = super::shots::rect(surround.screen(on_desktop)?, *size, *whole);
            holds(&rect, Duration::ZERO, Duration::MAX).then_some((*size, rect))
        });
        let mut viewports: Vec<Viewport> = Vec::new();
        for (index, stay) in self.stays.iter().enumerate() {
            let next = self.stays.get(index + 1).map(|next| next.since);
            let until = next.unwrap_or(seen.length);
            if until - stay.since < LEAST_STAY && (next.is_some() || !viewports.is_empty()) {
                continue;
            }
            let [width, height] = stay.size.map(|side| side as f32);
            let rect = (stay.inset.filter(|inset| holds(inset, stay.since, until)))
                .or(framed
                    .filter(|(size, _)| *size == stay.size)
                    .map(|(_, rect)| rect))
                .unwrap_or(VideoRect {
                    x: 0.0,
                    y: 0.0,
                    width,
                    height,
                });
            let alike = |a: f32, b: f32| (a / b - 1.0).abs() < 0.12;
            match viewports.last_mut() {
                Some(last)
                    if last.turn == stay.turn
                        && alike(last.rect.width, rect.width)
                        && alike(last.rect.height, rect.height) =>
                {
                    last.rect = last.rect.union(rect);
                }
                Some(_) => viewports.push(Viewport {
                    since: stay.since,
                    rect,
                    turn: stay.turn,
                }),
                None => viewports.push(Viewport {
                    since: Duration::ZERO,
                    rect,
                    turn: stay.turn,
                }),
            }
        }
        viewports
    }
}
