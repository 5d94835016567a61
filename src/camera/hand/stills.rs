//! The frames between one touch and the next → one picture of the screen without the hand.
//!
//! Each part comes from the frame, since the screen last changed, in which the hand was furthest
//! from it. A part that the hand never left keeps its older look.

use std::fs::File;
use std::time::Duration;

use super::contacts::Contact;
use super::watch::{CELLS, Moment};
use crate::camera::Eye;
use crate::picture::Picture;
use crate::video::{Encoder, Frame, Painter, VideoError};

/// A cell whose middle is this many dp from the hand is not covered, and then not shadowed.
const UNCOVERED: u8 = 24;
const CLEAR: u8 = 70;
/// A pressed state may show this many seconds before the touch was seen to begin.
const LEAD: f64 = 0.12;
/// A change of this share of the screen makes every earlier frame out of date.
const LARGE: f64 = 0.004;

/// Writes the pictures as a video in which each shows from the end of a touch on.
pub struct Album<'a> {
    eye: Eye,
    painter: Painter,
    encoder: Encoder,
    moments: &'a [Moment],
    /// The cells that each frame gives, and the time from which the picture then shows, if it is whole.
    plan: Vec<(Vec<usize>, Option<f64>)>,
    picture: Picture,
}

impl<'a> Album<'a> {
    pub fn new(
        eye: Eye,
        file: File,
        moments: &'a [Moment],
        touches: &[Contact],
    ) -> Result<Self, VideoError> {
        let mut plan = vec![(Vec::new(), None); moments.len()];
        let index = |time: f64| moments.partition_point(|moment| moment.at < time);
        let starts = [0.0].into_iter().chain(touches.iter().map(Contact::end));
        let ends = touches
            .iter()
            .map(|it| it.start() - LEAD)
            .chain([f64::INFINITY]);
        let mut next = 0;
        for (start, end) in starts.zip(ends) {
            let first = index(start).max(next).min(moments.len() - 1);
            let gap = first..index(end).max(first + 1);
            let last_change = |least: f64| {
                let changes = |it: &usize| moments[*it].seen.is_some_and(|it| it.share > least);
                gap.clone().rfind(changes).unwrap_or(first)
            };
            let (calm, settled) = (last_change(0.0), last_change(LARGE));
            #[expect(
                clippy::needless_range_loop,
                reason = "it indexes the cells of many moments"
            )]
            for cell in 0..CELLS * CELLS {
                let room = |it: &usize| moments[*it].clearance[cell].min(CLEAR);
                let best = |from: usize| {
                    (from..gap.end)
                        .max_by_key(room)
                        .filter(|it| room(it) >= UNCOVERED)
                };
                // The first picture has no older one to fall back on.
                let any = (next == 0).then(|| gap.clone().max_by_key(room)).flatten();
                if let Some(frame) = best(calm).or_else(|| best(settled)).or(any) {
                    plan[frame].0.push(cell);
                }
            }
            plan[gap.end - 1].1 = Some(start);
            next = gap.end;
        }
        let [width, height] = eye.size();
        Ok(Self {
            encoder: Encoder::new(file, eye.size())?,
            eye,
            painter: Painter::default(),
            moments,
            plan,
            picture: Picture::new(width, height),
        })
    }

    /// Takes what is needed from the frame at `index`.
    pub fn add(&mut self, index: usize, frame: &Frame) -> Result<(), VideoError> {
        let Some((cells, shows_from)) = self.plan.get(index) else {
            return Ok(());
        };
        if !cells.is_empty() {
            let size = self.eye.view().frame_size();
            self.eye.aim(self.moments[index].view.scaled(size));
            let screen = self.eye.picture(&self.painter.picture(frame, size)?);
            let [width, height] = self.eye.size().map(|side| side as usize);
            for (column, row) in cells.iter().map(|cell| (cell % CELLS, cell / CELLS)) {
                let [left, right] = [column, column + 1].map(|edge| edge * width / CELLS);
                for y in row * height / CELLS..(row + 1) * height / CELLS {
                    let bytes = 3 * (y * width + left)..3 * (y * width + right);
                    (*self.picture)[bytes.clone()].copy_from_slice(&screen.as_raw()[bytes]);
                }
            }
        }
        if let Some(start) = *shows_from {
            // The encoder sharpens a picture that is repeated.
            let end = self.moments[index].at.max(start);
            for step in 0..4 {
                let at = start + (end - start) * f64::from(step) / 3.0;
                self.encoder
                    .push(Duration::from_secs_f64(at), &self.picture)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), VideoError> {
        self.encoder.finish()
    }
}
