//! Two reports → how likely they show one bug.
//!
//! Reporters differ most in how they get to a bug, and in which item they try it on. They differ
//! least in the screen on which it happens, what they do there, and what then shows.

use std::path::{Path, PathBuf};

use super::Failure;
use crate::convert::area_of;
use crate::geometry::{ScreenBox, ScreenPoint};
use crate::intake::store::steps::{SCRIPT, frame_name};
use crate::locate::{locate, resemblance};
use crate::picture::Area;
use crate::script::{Expectation, FramePath, Press, Script, Step, StepKind, Touch};
use crate::vision::look::Look;
use crate::vision::text::{folded, likeness};
use crate::vision::{ModelError, Scene, ops};

/// The score from which two reports are grouped. Lower joins different bugs; higher leaves copies.
pub const SAME_BUG: f32 = 0.6;
/// The last steps that are compared.
const LAST_STEPS: usize = 4;
/// Screens resemble each other by chance up to the first, and are one page from the second on.
const RESEMBLANCE: [f32; 2] = [0.2, 0.65];
/// From here on, two labels are one misread, and two icons are one shape.
const SAME_WORDS: f32 = 0.8;
const SAME_SHAPE: f32 = 0.7;
/// A widget with both sides this many dp long is an item, such as a photo, and no button.
const TILE: f32 = 80.0;
/// The least that the smaller of two sibling widgets' sides is of the larger.
const SAME_SIZE: f32 = 0.6;
/// What is left of the score for another item of the same kind, and for another widget.
const SIBLING: f32 = 0.85;
const UNRELATED: f32 = 0.3;
/// What is left when both symptoms are words, and the words differ: too little to be grouped.
const OTHER_WORDS: f32 = 0.55;
/// The share of the score that the steps before the last decide. Detours make them weak evidence.
const TRAIL: f32 = 0.1;

/// The steps that matter, the last first. A scroll depends on the phone, unless it ends the report.
fn last_steps(script: &Script) -> Vec<&Step> {
    use StepKind::{Expect, Unexplained, Wait};
    let deeds = script.steps.iter().rev();
    let deeds = deeds.filter(|it| !matches!(it.kind, Expect(_) | Unexplained | Wait(_)));
    let telling = deeds
        .enumerate()
        .filter(|(index, step)| *index == 0 || verb(step) != "scroll");
    telling.map(|(_, step)| step).take(LAST_STEPS).collect()
}

fn symptom(script: &Script) -> Option<&Expectation> {
    script.steps.iter().rev().find_map(|step| match &step.kind {
        StepKind::Expect(symptom) => Some(symptom),
        _ => None,
    })
}

/// What two steps must share to be alike at all.
fn verb(step: &Step) -> String {
    match &step.kind {
        StepKind::Touch(Touch::Swipe(stroke)) => {
            let (across, down) = (stroke.to.x - stroke.from.x, stroke.to.y - stroke.from.y);
            ["scroll", "swipe"][usize::from(across.abs() > 2.0 * down.abs())].to_owned()
        }
        StepKind::Key(_) | StepKind::App(_) | StepKind::Permission(_) => step.to_string(),
        _ => (step.to_string().split(' ').next().unwrap_or_default()).to_owned(),
    }
}

fn place(step: &Step) -> Option<ScreenPoint> {
    match &step.kind {
        StepKind::Touch(touch) => Press::of(touch).map(|(_, at)| at),
        _ => None,
    }
}

/// `text` without what differs between reporters: numbers, case and spacing.
fn letters(text: &str) -> String {
    (folded(text).chars().filter(|c| c.is_alphabetic()).take(40)).collect()
}

fn clue(step: &Step) -> String {
    format!(
        "{} {}",
        verb(step),
        letters(step.label.as_deref().unwrap_or_default())
    )
}

/// Words by which other reports of the same bug can be found.
pub fn clues(script: &Script) -> Vec<String> {
    let steps = last_steps(script);
    let mut clues = Vec::from_iter(steps.iter().map(|step| clue(step)));
    if let Some(last) = steps.first() {
        clues.extend([verb(last), clue(last)].map(|it| format!("last {it}")));
        let cell =
            |at: ScreenPoint| format!("last at {} {}", (at.x * 4.0) as u8, (at.y * 4.0) as u8);
        clues.extend(place(last).map(cell));
    }
    clues.extend(match symptom(script) {
        Some(Expectation::Crash) => Some("crash".to_owned()),
        Some(Expectation::Text(text)) => Some(format!("shows {}", letters(text.source()))),
        _ => (script.steps.last()).map(clue),
    });
    clues
}

/// The screen at the last step, and the one that the report ends on.
fn last_frames(script: &Script) -> [Option<&FramePath>; 2] {
    let before = last_steps(script)
        .into_iter()
        .find_map(|it| it.before.as_ref());
    [
        before,
        script.steps.iter().rev().find_map(|it| it.after.as_ref()),
    ]
}

/// The files that [`run`] needs of a report.
pub fn frames(script: &Script) -> Vec<String> {
    let names = last_frames(script)
        .into_iter()
        .flatten()
        .filter_map(frame_name);
    names.map(str::to_owned).collect()
}

/// The end of one report.
struct Ending {
    script: Script,
    before: Scene,
    after: Scene,
}

impl Ending {
    /// `None` when edits have left it no frames.
    fn load(id: i64) -> Option<Self> {
        let folder = PathBuf::from(id.to_string());
        let script = Script::load(&folder.join(SCRIPT)).ok()?;
        let [before, after] = last_frames(&script).map(|it| scene(&script, it?, &folder));
        let (before, after) = before.zip(after)?;
        Some(Self {
            script,
            before,
            after,
        })
    }

    fn crashes(&self) -> bool {
        symptom(&self.script) == Some(&Expectation::Crash)
    }

    /// Whether the last step leads to another page, which then says more than the widget does.
    fn moves_on(&self) -> bool {
        !self.crashes() && resemblance(&self.before, &self.after) < RESEMBLANCE[0]
    }

    fn pixels(&self, part: ScreenBox) -> Area {
        area_of(part, self.before.picture().dimensions().into())
    }

    /// The size in dp of the widget that `step` touches.
    fn size(&self, step: &Step) -> Option<[f32; 2]> {
        let area = self.pixels(step.widget?);
        Some([area.width(), area.height()].map(|side| side as f32 / self.before.px_per_dp()))
    }

    /// The icon or the text that is nearest to a touch.
    fn look(&self, at: ScreenPoint) -> Option<Look> {
        let spot = self.pixels(ScreenBox {
            top_left: at,
            bottom_right: at,
        });
        let gap = |it: &Area| {
            let across = it
                .left
                .saturating_sub(spot.left)
                .max(spot.left.saturating_sub(it.right));
            let down = it
                .top
                .saturating_sub(spot.top)
                .max(spot.top.saturating_sub(it.bottom));
            across * across + down * down
        };
        let nearest = self
            .before
            .marks()
            .map(|it| self.pixels(it.area))
            .min_by_key(gap)?;
        Some(Look::of(&ops::luma(self.before.picture()), nearest))
    }
}

fn scene(script: &Script, frame: &FramePath, folder: &Path) -> Option<Scene> {
    let picture = frame.load(folder).ok()?;
    let across = picture.width().min(picture.height()) as f32;
    let px_per_dp = script.screen.map(|it| across / it.size_dp(false)[0]);
    Some(Scene::new(&picture, px_per_dp))
}

/// How alike, above 0 and up to 1, the report in the folder `own` is to each of the `others`.
pub fn run(own: i64, others: &[i64]) -> Result<Vec<(i64, f32)>, Failure> {
    let (own, mut scores) = (Ending::load(own), Vec::new());
    for &id in others {
        if let Some((own, other)) = own.as_ref().zip(Ending::load(id)) {
            scores.push((id, score(own, &other)?));
        }
    }
    scores.retain(|(_, score)| *score > 0.0);
    Ok(scores)
}

fn score(a: &Ending, b: &Ending) -> Result<f32, ModelError> {
    // Each phone announces a crash in its own way.
    let after = if a.crashes() && b.crashes() {
        1.0
    } else {
        same_page(&a.after, &b.after)
    };
    let screens = (after * same_page(&a.before, &b.before)).sqrt();
    let (ones, others) = (last_steps(&a.script), last_steps(&b.script));
    let Some((one, other)) = ones.first().zip(others.first()).filter(|_| screens > 0.0) else {
        return Ok(0.0);
    };
    let words = match (symptom(&a.script), symptom(&b.script)) {
        (Some(Expectation::Text(a)), Some(Expectation::Text(b)))
            if likeness(&letters(a.source()), &letters(b.source())) < SAME_WORDS =>
        {
            OTHER_WORDS
        }
        _ => 1.0,
    };
    let is_shared = |one: &&&Step| others[1..].iter().any(|other| clue(other) == clue(one));
    let shared = ones[1..].iter().filter(is_shared).count() as f32 + 1.0;
    let trail = 1.0 - TRAIL * (1.0 - shared / ones.len().max(others.len()) as f32);
    Ok(screens * same_deed((a, one), (b, other))? * words * trail)
}

/// A small phone shows a part of what a tall one does, so the better direction counts.
fn same_page(a: &Scene, b: &Scene) -> f32 {
    let [chance, certain] = RESEMBLANCE;
    ((resemblance(a, b).max(resemblance(b, a)) - chance) / (certain - chance)).clamp(0.0, 1.0)
}

fn same_deed((a, one): (&Ending, &Step), (b, other): (&Ending, &Step)) -> Result<f32, ModelError> {
    if verb(one) != verb(other) {
        return Ok(UNRELATED);
    }
    let labels = one.label.as_ref().zip(other.label.as_ref());
    let reads_alike = labels.is_some_and(|(one, other)| likeness(one, other) >= SAME_WORDS);
    let Some((here, there)) = place(one).zip(place(other)).filter(|_| !reads_alike) else {
        return Ok(1.0);
    };
    if leads_to(&a.before, here, &b.before, there)? || leads_to(&b.before, there, &a.before, here)?
    {
        return Ok(1.0);
    }
    let are_items = a.size(one).zip(b.size(other)).is_some_and(|(one, other)| {
        let sides = || one.into_iter().zip(other);
        let are_tiles = sides().all(|(a, b)| a.min(b) >= TILE);
        let are_ways = a.moves_on() && b.moves_on() && one[0].min(other[0]) >= TILE;
        are_ways || (are_tiles && sides().all(|(a, b)| a.min(b) >= SAME_SIZE * a.max(b)))
    });
    let looks = a.look(here).zip(b.look(there));
    let are_siblings = are_items || looks.is_some_and(|(a, b)| a.likeness(&b) >= SAME_SHAPE);
    Ok(if are_siblings { SIBLING } else { UNRELATED })
}

/// Whether the widget at `from` on one screen is the one at `to` on another.
fn leads_to(
    source: &Scene,
    from: ScreenPoint,
    target: &Scene,
    to: ScreenPoint,
) -> Result<bool, ModelError> {
    Ok(locate(source, from, target)?.is_some_and(|found| {
        let (near, far) = (found.bounds.top_left, found.bounds.bottom_right);
        (near.x..=far.x).contains(&to.x) && (near.y..=far.y).contains(&to.y)
    }))
}
