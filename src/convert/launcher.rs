//! Steps outside the app → starting it, closing it or one of its shortcuts; and its vanishing.

use std::ops::Range;
use std::time::Duration;

use super::crash::Crash;
use super::frames::{Draft, answers};
use super::icons::{icons, is_launcher};
use super::still::{Still, apart};
use super::wording::{clears_recents, is_stock_app, leaves_app, names_package};
use super::{DetectError, Film, Indicator};
use crate::picture::Area;
use crate::script::{AppAction, Key, StepKind, Touch};
use crate::vision::ops;
use crate::vision::text::likeness;

/// The most steps that it takes to reach an icon: pages, the list of apps, a search, a folder.
const LONGEST_WAY: usize = 8;
/// A touch this many dp from an icon's middle is on it, or on its name.
const ON_ICON: f32 = 46.0;
/// A screen is one seen before when less than this share of it differs.
const SAME_SCREEN: f32 = 0.12;
/// An app that dies as it starts shows for a few frames within this long.
const FLASH: Duration = Duration::from_secs(3);
const GLANCE: Duration = Duration::from_millis(120);
/// A key on the phone or the emulator closes an app in the same way, and no video shows it.
const VANISHING_CONFIDENCE: f32 = 0.7;

/// Steps that do something to an app as a whole.
struct Errand {
    steps: Range<usize>,
    action: AppAction,
    /// The name under the app's icon.
    name: Option<String>,
}

/// What happens outside the app.
#[derive(Default)]
pub struct Outside {
    errands: Vec<Errand>,
    /// Screens of the launcher, so that their names are read once.
    launchers: Vec<Still>,
    /// The app's going away when nothing told it to.
    pub vanishing: Option<Crash>,
}

impl Outside {
    /// Follows `drafts`, whose taps have labels and whose navigation is keys, in and out of the app.
    pub fn read(
        drafts: &[Draft],
        rests: &[Range<Duration>],
        package: Option<&str>,
        indicator: Indicator,
        film: &mut Film<'_>,
    ) -> Result<Self, DetectError> {
        let mut outside = Self::default();
        let Some(first) = drafts.first() else {
            return Ok(outside);
        };
        let mut away = outside.is_launcher(&film.still(first.before)?)?;
        if let (false, Some(package)) = (away, package) {
            let name = touched_icon(first, film)?.flatten();
            away = name.is_some_and(|name| names_package(&name, package));
        }
        let mut index = 0;
        while let Some(draft) = drafts.get(index) {
            let errand = match draft.step.kind {
                StepKind::Key(Key::Recents) if !away => from_recents(drafts, index, film)?,
                StepKind::Key(Key::Home | Key::Recents) => None,
                _ if away => outside.opening(drafts, index, package, film)?,
                _ => None,
            };
            let cause = errand.as_ref().map_or(index, |errand| errand.steps.end - 1);
            let (last, opens) = (&drafts[cause], away && errand.is_some());
            let leaves = matches!(last.step.kind, StepKind::Key(Key::Home | Key::Recents));
            away = match &errand {
                Some(errand) => errand.action == AppAction::Close,
                None if away && !leaves => outside.is_launcher(&film.still(last.after)?)?,
                None => leaves,
            };
            outside.errands.extend(errand);
            index = cause + 1;
            if away {
                continue;
            }
            let Some(shown) = outside.gone(last, rests, opens, film)? else {
                continue;
            };
            away = true;
            let asked = last.step.kind == StepKind::Key(Key::Back)
                || last.step.label.as_deref().is_some_and(leaves_app)
                || starts_at_edge(last);
            if opens || !(asked || indicator == Indicator::None) {
                outside.vanishing = Some(Crash {
                    cause,
                    shown,
                    evidence: "the app closed by itself".to_owned(),
                    confidence: Some(VANISHING_CONFIDENCE),
                });
                break;
            }
        }
        Ok(outside)
    }

    /// Whether any steps start or close an app.
    pub fn has_errands(&self) -> bool {
        !self.errands.is_empty()
    }

    /// Puts one `app` step in place of each errand for `package`. Those for other apps stay touches.
    pub fn rewrite(self, drafts: &mut Vec<Draft>, package: &str) {
        let names = || self.errands.iter().filter_map(|it| it.name.clone());
        let ours = (names().find(|name| names_package(name, package)))
            .or_else(|| names().find(|name| !is_stock_app(name)))
            .or_else(|| names().next());
        let mut in_ours = true;
        let mut errands = self.errands;
        errands.retain(|errand| {
            if let Some((name, ours)) = errand.name.as_ref().zip(ours.as_ref()) {
                in_ours = likeness(name, ours) > 0.7;
            }
            in_ours
        });
        for errand in errands.into_iter().rev() {
            let last = drafts
                .drain(errand.steps.start + 1..errand.steps.end)
                .next_back();
            let draft = &mut drafts[errand.steps.start];
            draft.recast(StepKind::App(errand.action), errand.name);
            if let Some(last) = last {
                (draft.end, draft.after) = (last.end, last.after);
            }
        }
    }

    fn is_launcher(&mut self, still: &Still) -> Result<bool, DetectError> {
        let found = self.knows(still) || is_launcher(still)?;
        if found {
            self.remember(still);
        }
        Ok(found)
    }

    fn knows(&self, still: &Still) -> bool {
        (self.launchers.iter()).any(|known| known.difference(still).share() < SAME_SCREEN)
    }

    fn remember(&mut self, launcher: &Still) {
        const REMEMBERED: usize = 4;
        if self.launchers.len() < REMEMBERED && !self.knows(launcher) {
            self.launchers.push(launcher.clone());
        }
    }

    /// The steps from `first` on that lead to an app's icon and open it or a shortcut of it.
    fn opening(
        &mut self,
        drafts: &[Draft],
        first: usize,
        package: Option<&str>,
        film: &mut Film<'_>,
    ) -> Result<Option<Errand>, DetectError> {
        for (index, draft) in drafts.iter().enumerate().skip(first).take(LONGEST_WAY) {
            let Some(name) = touched_icon(draft, film)? else {
                continue;
            };
            let (before, after) = (film.still(draft.before)?, film.still(draft.after)?);
            // A folder or a search is no launcher to look at, and a picture in an app may pass for an icon.
            let named = name.as_ref().zip(package);
            if !(named.is_some_and(|(name, package)| names_package(name, package))
                || self.is_launcher(&before)?
                || self.launchers.iter().any(|it| shows_through(it, &before))
                || (index > 0 && drafts[index - 1].step.kind == StepKind::Key(Key::Home)))
            {
                continue;
            }
            let next = drafts.get(index + 1).map(|next| &next.step);
            let held = matches!(draft.step.kind, StepKind::Touch(Touch::LongPress { .. }));
            let (last, action) = match next.map(|next| (&next.kind, &next.label)) {
                Some((StepKind::Touch(Touch::Tap { .. }), Some(label)))
                    if held && shows_through(&before, &after) =>
                {
                    (index + 1, AppAction::Shortcut(label.clone()))
                }
                // A slow phone shows a tap for as long as a long press.
                _ if !shows_through(&before, &after) || flashes(draft, &before, film)? => {
                    (index, AppAction::Start)
                }
                _ => continue,
            };
            self.remember(&before);
            let steps = first..last + 1;
            return Ok(Some(Errand {
                steps,
                action,
                name,
            }));
        }
        Ok(None)
    }

    /// When the launcher shows in answer to a step in the app, or to one that `opens` it.
    fn gone(
        &mut self,
        draft: &Draft,
        rests: &[Range<Duration>],
        opens: bool,
        film: &mut Film<'_>,
    ) -> Result<Option<Duration>, DetectError> {
        let [width, height] = film.size(draft.after).map(|side| side as usize);
        let stirred = film
            .changes(draft.before, draft.after)
            .map(|it| it.area.size());
        if stirred.sum::<usize>() < width * height / 4 {
            return Ok(None);
        }
        let (before, after) = (film.still(draft.before)?, film.still(draft.after)?);
        let moved = opens || after.difference(&before).is_new_screen();
        if !moved || !self.is_launcher(&after)? || (opens && !flashes(draft, &after, film)?) {
            return Ok(None);
        }
        let mut since = draft.after;
        for time in answers(draft, rests).into_iter().rev() {
            if film.still(time)?.difference(&after).share() >= SAME_SCREEN {
                break;
            }
            since = time;
        }
        Ok(Some(since))
    }
}

/// Closing the app from the recent apps, which the step at `index` shows, or going back to it.
fn from_recents(
    drafts: &[Draft],
    index: usize,
    film: &mut Film<'_>,
) -> Result<Option<Errand>, DetectError> {
    let Some(next) = drafts.get(index + 1) else {
        return Ok(None);
    };
    let (first, action) = match &next.step.kind {
        StepKind::Touch(Touch::Swipe(it))
            if it.from.y - it.to.y > 0.1_f32.max((it.to.x - it.from.x).abs())
                && (0.25..0.75).contains(&it.from.x) =>
        {
            (index, AppAction::Close)
        }
        _ if next.step.label.as_deref().is_some_and(clears_recents) => (index, AppAction::Close),
        StepKind::Touch(Touch::Tap { .. }) => {
            let (left, back) = (film.still(drafts[index].before)?, film.still(next.after)?);
            if left.difference(&back).share() >= SAME_SCREEN {
                return Ok(None);
            }
            (index + 1, AppAction::Start)
        }
        _ => return Ok(None),
    };
    Ok(Some(Errand {
        steps: first..index + 2,
        action,
        name: None,
    }))
}

/// The name, if it has one, of the icon that a step presses; `None` when it presses no icon.
fn touched_icon(draft: &Draft, film: &mut Film<'_>) -> Result<Option<Option<String>>, DetectError> {
    let StepKind::Touch(Touch::Tap { at, .. } | Touch::LongPress { at, .. }) = draft.step.kind
    else {
        return Ok(None);
    };
    let still = film.still(draft.before)?;
    let (at, mut icons) = (still.place(at), icons(&still));
    icons.sort_by(|a, b| a.distance(at).total_cmp(&b.distance(at)));
    let icon = icons.first().filter(|icon| icon.distance(at) < ON_ICON);
    Ok(icon.map(|icon| icon.name(&still)).transpose()?)
}

/// Whether a step might be a gesture of the system's that was not recognised.
fn starts_at_edge(draft: &Draft) -> bool {
    match &draft.step.kind {
        StepKind::Touch(Touch::Swipe(it)) => it.from.y > 0.92 || (it.from.x - 0.5).abs() > 0.4,
        StepKind::Touch(Touch::Tap { at, .. }) => at.y > 0.94,
        _ => false,
    }
}

/// Whether `after` is still the launcher of `before`, perhaps blurred or dimmed behind a menu or
/// a folder: most of its patches keep their colours, at one brightness.
fn shows_through(before: &Still, after: &Still) -> bool {
    let patches = |still: &Still| {
        let whole = Area::of_picture(&still.sketch);
        ops::resized(&still.sketch, whole, [6, 12])
    };
    let (old, new) = (patches(before), patches(after));
    let brightness = |it: &[u8]| it.iter().map(|&it| f32::from(it)).sum::<f32>().max(1.0);
    let dimming = (brightness(&new) / brightness(&old)).clamp(0.4, 1.0);
    let dimmed: Vec<[u8; 3]> = (old
        .pixels()
        .map(|it| it.0.map(|it| (f32::from(it) * dimming) as u8)))
    .collect();
    // A plain app resembles a plain list of apps, so the patches must also fit better than shuffled ones.
    let misfit = |shift: usize| {
        let pairs = dimmed.iter().cycle().skip(shift).zip(new.pixels());
        let mut gaps: Vec<u8> = pairs.map(|(old, new)| apart(*old, new.0)).collect();
        *gaps.select_nth_unstable(dimmed.len() / 2).1
    };
    misfit(0) < 24 && 2 * u32::from(misfit(0)) < u32::from(misfit(27)) + 1
}

/// Whether something other than the `launcher` fills the screen for a moment after a step.
fn flashes(draft: &Draft, launcher: &Still, film: &mut Film<'_>) -> Result<bool, DetectError> {
    let mut time = draft.start();
    while time < draft.after.min(draft.end + FLASH) {
        let still = film.still(time)?;
        if still.difference(launcher).is_new_screen() && !shows_through(launcher, &still) {
            return Ok(true);
        }
        time += GLANCE;
    }
    Ok(false)
}
