//! Pairs the elements of two screens in different languages, by the order of their rows.

use super::align::{ALIKE, Alignment, Basis};
use super::language::Sample;
use crate::vision::dp::{Rect, best_by, disparity};

use crate::vision::widget::PICTURE;
use crate::vision::{ModelError, Scene};

/// Two rows are worth pairing when they agree by more than this.
const AGREEMENT: f32 = 0.35;
/// What it costs to leave out a row between paired ones.
const SKIP: f32 = 0.1;
/// So many paired lines are read to tell the languages. Fewer make English look like French.
const SAMPLES: usize = 12;

/// An icon, or a text on one or more lines.
#[derive(Clone)]
struct Block {
    rect: Rect,
    members: Vec<usize>,
}

type Row = Vec<Block>;

/// The rows of what is about as bright as `light`, which leaves out what lies dimmed behind a dialog.
fn rows(scene: &Scene, light: f32) -> Vec<Row> {
    let first_lines = (0..scene.elements.len())
        .filter(|&index| scene.is_content(index) && scene.elements[index].light() > 0.6 * light)
        .filter_map(|index| {
            let members = scene.paragraph(index);
            let rect = members
                .iter()
                .map(|&line| scene.elements[line].rect)
                .reduce(Rect::union)?;
            let element = &scene.elements[index];
            (members[0] == index
                && element.rect.height() < PICTURE
                && rect.width().min(rect.height()) > 6.0)
                .then_some(Block { rect, members })
        });
    let mut blocks: Vec<Block> = first_lines.collect();
    blocks.sort_by(|a, b| a.rect.centre().y.total_cmp(&b.rect.centre().y));
    let mut rows: Vec<Row> = Vec::new();
    for block in blocks {
        let beside = |row: &&mut Row| {
            row.iter().any(|other| {
                other.rect.gap_y(block.rect) < -0.4 * other.rect.height().min(block.rect.height())
            })
        };
        match rows.last_mut().filter(beside) {
            Some(row) => row.push(block),
            None => rows.push(vec![block]),
        }
    }
    rows.iter_mut()
        .for_each(|row| row.sort_by(|a, b| a.rect.left.total_cmp(&b.rect.left)));
    unstacked(rows, scene)
}

/// Android stacks a dialog's buttons when they do not fit in a row: on the right, and the last on top.
fn unstacked(rows: Vec<Row>, scene: &Scene) -> Vec<Row> {
    let stacked = |upper: &Row, lower: &Row| match (&upper[..], &lower[..]) {
        ([a], [b]) => {
            let [first, second] = [a, b].map(|block| &scene.elements[block.members[0]]);
            let flush = (a.rect.right - b.rect.right).abs() < 4.0
                && a.rect.left.min(b.rect.left) > scene.bounds.width() / 4.0;
            first.wordy
                && second.wordy
                && flush
                && a.rect.gap_y(b.rect) < 48.0
                && first.ink.abs_diff(second.ink) < 30
        }
        _ => false,
    };
    rows.chunk_by(stacked)
        .map(|stack| stack.iter().rev().flatten().cloned().collect())
        .collect()
}

impl Alignment<'_> {
    /// How well two blocks agree in all but their words and place.
    fn style_fit(&self, was: &Block, is: &Block) -> f32 {
        let (from, to) = (was.members[0], is.members[0]);
        let (a, b) = (&self.source.elements[from], &self.target.elements[to]);
        let shades =
            f32::from(a.ground.abs_diff(b.ground)) + f32::from(a.ink.abs_diff(b.ink)) / 3.0;
        let colours = (1.1 - shades / 100.0).clamp(0.5, 1.0);
        match (a.wordy, b.wordy) {
            _ if self.partner(from) == Some((to, Basis::Unique)) => 3.0,
            _ if self.look(from, to) > 0.75 => 1.2 * colours,
            (true, true) if self.misfit(from, to) < 1.7 => {
                colours * (1.0 - 0.15 * disparity(was.rect.size(), is.rect.size()).ln())
            }
            (false, false) if self.look(from, to) > ALIKE => colours,
            _ => 0.0,
        }
    }

    /// The pairs of blocks in two rows, and how well the rows agree.
    fn row_pairs<'r>(&self, ours: &'r Row, theirs: &'r Row) -> (Vec<(&'r Block, &'r Block)>, f32) {
        let fit = |was: &Block, is: &Block| {
            self.style_fit(was, is) * self.layout.column_fit(was.rect, is.rect)
        };
        let in_order = ours.len() == theirs.len()
            && ours.len() > 1
            && ours
                .iter()
                .zip(theirs)
                .all(|(was, is)| self.style_fit(was, is) > 0.0);
        let nearest = |was: &'r Block| {
            let is = best_by(theirs, |is| fit(was, is)).filter(|is| fit(was, is) > AGREEMENT)?;
            best_by(ours, |other| fit(other, is))
                .filter(|other| std::ptr::eq(*other, was))
                .map(|_| (was, is))
        };
        let pairs: Vec<_> = if in_order {
            ours.iter().zip(theirs).collect()
        } else {
            ours.iter().filter_map(nearest).collect()
        };
        let sum: f32 = pairs
            .iter()
            .map(|(was, is)| fit(was, is).max(0.7 * self.style_fit(was, is)))
            .sum();
        (pairs, 2.0 * sum / (ours.len() + theirs.len()) as f32)
    }

    /// The pairs of blocks in the best pairing of rows that keeps their order, and the share of rows paired.
    fn in_row_order<'r>(
        &self,
        ours: &'r [Row],
        theirs: &'r [Row],
    ) -> (Vec<(&'r Block, &'r Block)>, f32) {
        let gain =
            |row: usize, other: usize| self.row_pairs(&ours[row], &theirs[other]).1 - AGREEMENT;
        // The best total for the rows from these two on. Rows that are left over at the end cost nothing.
        let mut best = vec![vec![0.0_f32; theirs.len() + 1]; ours.len() + 1];
        for row in (0..ours.len()).rev() {
            for other in (0..theirs.len()).rev() {
                best[row][other] = (best[row + 1][other + 1] + gain(row, other))
                    .max(best[row + 1][other].max(best[row][other + 1]) - SKIP);
            }
        }
        let (mut row, mut other, mut pairs, mut paired) = (0, 0, Vec::new(), 0);
        while row < ours.len() && other < theirs.len() {
            if best[row][other] == best[row + 1][other + 1] + gain(row, other) {
                pairs.extend(self.row_pairs(&ours[row], &theirs[other]).0);
                paired += usize::from(gain(row, other) > 0.0);
                (row, other) = (row + 1, other + 1);
            } else if best[row + 1][other] > best[row][other + 1] {
                row += 1;
            } else {
                other += 1;
            }
        }
        (pairs, paired as f32 / row.max(other).max(1) as f32)
    }

    /// `None` unless the target is the source in another language. Else the target's element for `cue`, if any.
    pub fn translated(&self, cue: usize) -> Result<Option<Option<usize>>, ModelError> {
        let (kept, lines) = self.share(|element| element.wordy, |from| self.is_recognised(from));
        if kept > 0.4 || lines < 3 {
            return Ok(None);
        }
        let light = self.source.elements[cue].light();
        let (ours, theirs) = (rows(self.source, light), rows(self.target, light));
        let (pairs, share) = self.in_row_order(&ours, &theirs);
        let firsts = || {
            pairs
                .iter()
                .map(|(was, is)| (was.members[0], is.members[0]))
        };

        let in_body = |rect: Rect| {
            !self.source.in_app_bar(rect) && rect.bottom < self.source.bounds.bottom - 56.0
        };
        let same = self.all().filter(|&(from, to, _)| {
            in_body(self.rects(from, to).0)
                && self.look(from, to) > 0.75
                && self.support(from, to) > 0.4
        });
        let texts: Vec<_> = firsts()
            .filter(|&(from, _)| self.source.elements[from].wordy)
            .collect();
        let changed = || {
            texts
                .iter()
                .copied()
                .filter(|&(from, to)| !self.is_recognised(from) && self.owner(to).is_none())
        };
        if share < 0.7 || same.count() < 2 || 5 * changed().count() < 3 * texts.len().max(3) {
            return Ok(None);
        }
        let (mut ours, mut theirs) = (Sample::default(), Sample::default());
        for (from, to) in changed().take(SAMPLES) {
            ours.add(self.source, from)?;
            theirs.add(self.target, to)?;
        }
        if !ours.is_foreign_to(&theirs) {
            return Ok(None);
        }
        Ok(Some(
            pairs
                .iter()
                .find(|(was, _)| was.members.contains(&cue))
                .map(|(_, is)| is.members[0]),
        ))
    }
}
