//! Taps on the navigation bar, and swipes from the screen's edges → `key: back`, `home` or `recents`.

use super::bar::{self, Button, DEPTH};
use super::frames::{Draft, INSTANT};
use super::still::{Still, round};
use super::{DetectError, Film};
use crate::picture::Area;
use crate::script::{HIDE_KEYBOARD, Key, Release, StepKind, Stroke, Touch};

/// Back starts within 18 to 40 dp of a side, as its user sets it, and is seen a frame late.
const SIDE_DP: f32 = 40.0;
/// Home starts on the handle. Where that is hidden, only a start at the very edge tells it from a scroll.
const HANDLE_DP: f32 = 32.0;
const BARE_EDGE_DP: f32 = 12.0;
/// Shorter swipes do nothing.
const LEAST_TRAVEL_DP: f32 = 32.0;
/// A swipe up that ends slower than this, in dp/s, shows the recent apps.
const PAUSED: f32 = 250.0;
/// Until Back is let go, less than this share of the screen changes. A drawer or a page follows the finger.
const UNMOVED: f32 = 0.06;

/// Turns the touches that work the system's navigation into keys.
pub fn press_keys(drafts: &mut [Draft], film: &mut Film<'_>) -> Result<(), DetectError> {
    for draft in drafts {
        let StepKind::Touch(touch) = &draft.step.kind else {
            continue;
        };
        let (Touch::Tap { at, .. } | Touch::Swipe(Stroke { from: at, .. })) = touch else {
            continue;
        };
        let [width, height] =
            (film.size(draft.before)).map(|side| side as f32 / film.px_per_dp(draft.before));
        let (side, bottom) = (at.x.min(1.0 - at.x) * width, (1.0 - at.y) * height);
        if side.min(bottom) > 1.25 * DEPTH as f32 {
            continue;
        }
        let before = film.still(draft.before)?;
        let button = match touch {
            Touch::Swipe(stroke) => edge_gesture(draft, stroke, &before, film)?,
            _ => bar::button_at(&before, before.place(*at)),
        };
        let (key, label) = match button {
            None => continue,
            Some(Button::Back) => (Key::Back, None),
            Some(Button::HideKeyboard) => (Key::Back, Some(HIDE_KEYBOARD.to_owned())),
            Some(Button::Home) => (Key::Home, None),
            Some(Button::Recents) => (Key::Recents, None),
        };
        draft.recast(StepKind::Key(key), label);
        draft.step.optional = button == Some(Button::HideKeyboard);
    }
    Ok(())
}

/// The button that a swipe stands for.
fn edge_gesture(
    draft: &Draft,
    stroke: &Stroke,
    before: &Still,
    film: &mut Film<'_>,
) -> Result<Option<Button>, DetectError> {
    if draft.step.inferred || bar::button_bar(before).is_some() {
        return Ok(None);
    }
    let (whole, handle) = (before.whole(), bar::has_handle(before));
    let (from, to) = (before.place(stroke.from), before.place(stroke.to));
    let (across, up) = (to[0] - from[0], from[1] - to[1]);
    let after = film.still(draft.after)?;
    let answer = after.difference(before);

    if whole.bottom as f32 - from[1] < if handle { HANDLE_DP } else { BARE_EDGE_DP }
        && up > LEAST_TRAVEL_DP.max(across.abs())
    {
        // A list that scrolls leaves the app's bar where it is.
        let top = Area {
            top: bar::STATUS_BAR,
            bottom: 80,
            ..whole
        };
        let flung = matches!(stroke.release, Release::Speed(speed) if speed > PAUSED);
        let button = if flung { Button::Home } else { Button::Recents };
        return Ok(
            (answer.is_new_screen() && (handle || answer.share_of(top) > 0.5)).then_some(button),
        );
    }

    let edge = if across > 0.0 {
        0.0
    } else {
        whole.right as f32
    };
    if (from[0] - edge).abs() > SIDE_DP
        || across.abs() < LEAST_TRAVEL_DP.max(up.abs())
        || opens_drawer(before, &after, across > 0.0)
    {
        return Ok(None);
    }
    let lift = (draft.start() + stroke.duration).saturating_sub(INSTANT);
    let mut held = film.still(lift)?.difference(before);
    held.ignore(round(to, [24.0; 2]));
    let arrow = held.parts().into_iter().any(|part| {
        let by_finger = round([edge, from[1]], [64.0, 100.0]);
        part.shared_with(by_finger).is_some() && part.width() < 96 && part.height() >= 16
    });
    let is_back = match held.share() < UNMOVED {
        true => arrow || (handle && answer.share() > UNMOVED),
        // From Android 14 the page shrinks under the finger, and then goes.
        false => handle && answer.is_new_screen(),
    };
    let keyboard = [24.0, 48.0].map(|x| bar::button_at(before, [x, whole.bottom as f32 - 20.0]));
    Ok(is_back.then(|| {
        keyboard
            .into_iter()
            .flatten()
            .next()
            .unwrap_or(Button::Back)
    }))
}

/// Whether the side that a swipe goes towards still shows what it did, only dimmed.
fn opens_drawer(before: &Still, after: &Still, rightwards: bool) -> bool {
    let (width, height) = before.sketch.dimensions();
    if after.sketch.dimensions() != (width, height) {
        return false;
    }
    let columns = if rightwards {
        width - width / 10..width
    } else {
        0..width / 10
    };
    let places = (height / 20..height * 9 / 10).flat_map(|y| columns.clone().map(move |x| (x, y)));
    let pairs: Vec<[f32; 2]> = places
        .map(|at| [before, after].map(|still| f32::from(still.sketch[at][1])))
        .collect();
    let sum = |side: usize| pairs.iter().map(|pair| pair[side]).sum::<f32>();
    let dimming = sum(1) / sum(0).max(1.0);
    let fits = |[old, new]: &&[f32; 2]| (old * dimming - new).abs() < 12.0;
    (0.3..0.85).contains(&dimming) && 10 * pairs.iter().filter(fits).count() > 9 * pairs.len()
}
