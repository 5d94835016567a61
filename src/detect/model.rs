//! Finds Android's dot and mouse cursors with the two networks of `models/`.

use ndarray::{ArrayView1, Ix4, s};

use super::finder::{Finder, Look, Mark, Place};
use super::template::fitted_opacity;
use super::window::View;
use crate::picture::{Area, Plane};
use crate::vision::{ModelError, Network};

/// Working pixels in a cell of the scanner's output.
const STRIDE: f32 = 8.0;
/// The side of the judge's patch.
const PATCH: usize = 40;
/// The scanner's lowest logit that earns a patch. Lower finds fainter dots and costs time.
const LEAST_LOGIT: f32 = -1.8;
const SMALL_AREA: usize = 80 * 80;
/// The judge's lowest score that is worth keeping for the linker.
const LEAST_SCORE: f32 = 0.15;

/// Taken off the judge's logit for a dot: a video holds far more look-alikes for each dot than training does.
const SCEPTICISM: f32 = 1.5;

pub struct ModelFinder {
    /// Whether cursors are still of interest.
    cursors: bool,
    scanner: Network,
    judge: Network,
}

impl ModelFinder {
    pub fn load() -> Result<Self, ModelError> {
        Ok(Self {
            cursors: true,
            scanner: Network::load(include_bytes!("../../models/scanner.onnx"))?,
            judge: Network::load(include_bytes!("../../models/judge.onnx"))?,
        })
    }
}

impl Finder for ModelFinder {
    fn reach(&self) -> f32 {
        5.0
    }

    fn ignore_cursors(&mut self) {
        self.cursors = false;
    }

    fn propose(&mut self, view: View<'_>, area: Area) -> Result<Vec<(f32, Place)>, ModelError> {
        let cells = self
            .scanner
            .run_on(&[&view.now.image.luma, &view.previous.image.luma], area)?;
        let cells = cells
            .into_dimensionality::<Ix4>()
            .expect("the scanner gives a map");
        let mut found = Vec::new();
        // In a small change there is little to mistake, and a second look is cheap.
        let least = if area.size() <= SMALL_AREA {
            2.0 * LEAST_LOGIT
        } else {
            LEAST_LOGIT
        };
        for &head in &[0, 3][..1 + usize::from(self.cursors)] {
            let logits = cells.slice(s![0, head, .., ..]);
            for ((row, column), &logit) in
                logits.indexed_iter().filter(|(_, logit)| **logit > least)
            {
                let along = |start: usize, cell: usize, channel: usize| {
                    start as f32
                        + (cell as f32 + 0.5 + cells[[0, head + channel, row, column]]) * STRIDE
                };
                found.push((
                    logit,
                    [along(area.left, column, 1), along(area.top, row, 2)],
                ));
            }
        }
        Ok(found)
    }

    fn judge(&mut self, view: View<'_>, places: &[Place]) -> Result<Vec<Mark>, ModelError> {
        let centres: Vec<Place> = places.iter().map(|place| place.map(f32::round)).collect();
        let mut pixels = Vec::with_capacity(places.len() * 7 * PATCH * PATCH);
        for centre in &centres {
            let corner = centre.map(|at| at as isize - PATCH as isize / 2);
            for shot in [view.early, view.previous, view.now, view.next, view.late] {
                append_patch::<0>(&shot.image.luma, corner, 0.0, &mut pixels);
            }
            for plane in &view.now.image.chroma {
                append_patch::<1>(plane, corner, 128.0, &mut pixels);
            }
        }
        let answers = self.judge.run([places.len(), 7, PATCH, PATCH], &pixels)?;
        let marks = answers
            .rows()
            .into_iter()
            .zip(centres)
            .flat_map(|(answer, centre)| marks(answer, centre));
        let kept = marks.filter(|mark| {
            mark.score >= LEAST_SCORE && (self.cursors || mark.look != Look::Cursor)
        });
        let measured = |mark: Mark| match mark.look != Look::Cursor && mark.score > 0.5 {
            true => Mark {
                fitted: fitted_opacity(view, &mark),
                ..mark
            },
            false => mark,
        };
        Ok(kept.map(|mark| measured(mark).on_hotspot()).collect())
    }
}

/// The dot and the cursor in one row of the judge's output; `models/README.md` has its layout.
fn marks(answer: ArrayView1<'_, f32>, [x, y]: Place) -> [Mark; 2] {
    let mark = |look, head: usize, opacity: f32, diameter| Mark {
        look,
        place: [x + 4.0 * answer[head + 1], y + 4.0 * answer[head + 2]],
        score: 1.0
            / (1.0
                + (if look == Look::Cursor {
                    0.0
                } else {
                    SCEPTICISM
                } - answer[head])
                    .exp()),
        opacity: opacity.clamp(0.0, 1.0),
        fitted: None,
        diameter,
    };
    let look = if answer[5] > 0.0 {
        Look::Legacy
    } else {
        Look::Flat
    };
    [
        mark(look, 0, answer[4], 16.0 * answer[3].exp()),
        mark(Look::Cursor, 6, 1.0, 16.0),
    ]
}

/// Appends a patch of a plane whose resolution is halved `HALVINGS` times, with `beyond` outside it.
fn append_patch<const HALVINGS: usize>(
    plane: &Plane,
    [left, top]: [isize; 2],
    beyond: f32,
    out: &mut Vec<f32>,
) {
    let start = out.len();
    out.resize(start + PATCH * PATCH, beyond);
    let inside = |from: isize, pixels: usize| {
        from.max(0)..(from + PATCH as isize).min((pixels << HALVINGS) as isize)
    };
    let columns = inside(left, plane.width);
    for y in inside(top, plane.height).filter(|_| !columns.is_empty()) {
        let row = plane.row(y as usize >> HALVINGS);
        let to = &mut out[start + (y - top) as usize * PATCH + (columns.start - left) as usize..];
        for (to, x) in to
            .iter_mut()
            .zip(columns.start as usize..columns.end as usize)
        {
            *to = row[x >> HALVINGS].into();
        }
    }
}
