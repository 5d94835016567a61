//! Touch plans, keys and text → DevTools input commands.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::devtools::Tab;
use crate::device::{DeviceError, Key};
use crate::interrupt;
use crate::touch::{Intent, Phase, TouchEvent, TouchPlan};

/// The longest sleep within a gesture before checking for a request to stop.
const NAP: Duration = Duration::from_millis(50);

/// Plays `plan` on a screen of `scale` pixels to a dp.
pub(super) fn touch(tab: &mut Tab, plan: &TouchPlan, scale: f32) -> Result<(), DeviceError> {
    // Chromium multiplies the points by the page's zoom, which is not 1 on a page that was
    // pinched or was made for desktops.
    let metrics = tab.ask("Page.getLayoutMetrics", json!({}))?;
    let zoom = metrics["cssVisualViewport"]["scale"]
        .as_f64()
        .unwrap_or(1.0);
    let px_per_unit = f64::from(scale) * zoom;
    if plan.intent == Intent::LongPress {
        return long_press(tab, plan, px_per_unit);
    }
    play(tab, plan, |tab, event, timestamp| {
        let kind = match event.phase {
            Phase::Down => "touchStart",
            Phase::Move => "touchMove",
            Phase::Up => "touchEnd",
        };
        let mut point = place(event, px_per_unit);
        point["id"] = event.finger.into();
        let params = json!({"type": kind, "touchPoints": [point], "timestamp": timestamp});
        tab.send("Input.dispatchTouchEvent", params)
    })
}

/// Dispatched touches never raise `contextmenu`; touches made from an emulated mouse do.
fn long_press(tab: &mut Tab, plan: &TouchPlan, px_per_unit: f64) -> Result<(), DeviceError> {
    let emulate = |tab: &mut Tab, enabled: bool| {
        let params = json!({"enabled": enabled, "configuration": "mobile"});
        tab.call("Emulation.setEmitTouchEventsForMouse", params)
    };
    emulate(tab, true)?;
    play(tab, plan, |tab, event, timestamp| {
        let mut params = place(event, px_per_unit);
        params["type"] = if event.phase == Phase::Down {
            "mousePressed"
        } else {
            "mouseReleased"
        }
        .into();
        params["button"] = "left".into();
        params["clickCount"] = 1.into();
        params["timestamp"] = timestamp.into();
        tab.send_only("Input.dispatchMouseEvent", params)
    })?;
    super::next_frame(tab)?;
    emulate(tab, false).map(drop)
}

fn place(event: &TouchEvent, px_per_unit: f64) -> Value {
    json!({"x": f64::from(event.point.x) / px_per_unit, "y": f64::from(event.point.y) / px_per_unit})
}

/// Sends each event on time, stamped with its planned time, and only then collects the answers:
/// waiting for each one would make a fling's speed depend on the machine's load.
fn play(
    tab: &mut Tab,
    plan: &TouchPlan,
    mut send: impl FnMut(&mut Tab, &TouchEvent, f64) -> Result<(), DeviceError>,
) -> Result<(), DeviceError> {
    let start = Instant::now();
    let epoch = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    for frame in &plan.frames {
        while let Some(left) = frame.at.checked_sub(start.elapsed()) {
            if interrupt::requested() {
                return Err(DeviceError::MaybeSent("interrupted".to_owned()));
            }
            std::thread::sleep(left.min(NAP));
        }
        for event in &frame.events {
            send(tab, event, (epoch + frame.at).as_secs_f64())?;
        }
    }
    tab.finish().map(drop)
}

/// A key's DOM name, its Windows key code and the text it types, if a browser's keyboard has it.
fn keyboard_key(key: Key) -> Option<(&'static str, u32, &'static str)> {
    match key {
        Key::Enter | Key::Search => Some(("Enter", 13, "\r")),
        Key::Delete => Some(("Backspace", 8, "")),
        Key::Tab | Key::Next => Some(("Tab", 9, "")),
        Key::Escape => Some(("Escape", 27, "")),
        _ => None,
    }
}

pub(super) fn check_key(key: Key) -> Result<(), DeviceError> {
    if key == Key::Back || keyboard_key(key).is_some() {
        return Ok(());
    }
    Err(crate::device::web::no_such_key(key))
}

pub(super) fn press(tab: &mut Tab, key: Key) -> Result<(), DeviceError> {
    match keyboard_key(key) {
        Some((name, code, text)) => stroke_key(tab, name, code, text),
        None => go_back(tab),
    }
}

/// Types key by key, so that the page's key handlers run.
pub(super) fn type_text(tab: &mut Tab, text: &str) -> Result<(), DeviceError> {
    text.chars().try_for_each(|c| {
        let code = match c {
            '\n' => return press(tab, Key::Enter),
            ' ' | '0'..='9' | 'a'..='z' | 'A'..='Z' => u32::from(c.to_ascii_uppercase()),
            _ => 0,
        };
        let text = c.to_string();
        stroke_key(tab, &text, code, &text)
    })
}

fn stroke_key(tab: &mut Tab, name: &str, code: u32, text: &str) -> Result<(), DeviceError> {
    for (kind, text) in [("keyDown", text), ("keyUp", "")] {
        let params =
            json!({"type": kind, "key": name, "windowsVirtualKeyCode": code, "text": text});
        tab.send("Input.dispatchKeyEvent", params)?;
    }
    tab.finish().map(drop)
}

/// Goes one page back. On the first page there is nowhere to go, and nothing happens.
fn go_back(tab: &mut Tab) -> Result<(), DeviceError> {
    let history = tab.ask("Page.getNavigationHistory", json!({}))?;
    if let Some(index) = history["currentIndex"]
        .as_u64()
        .and_then(|it| it.checked_sub(1))
    {
        let entry = &history["entries"][index as usize]["id"];
        tab.call("Page.navigateToHistoryEntry", json!({"entryId": entry}))?;
    }
    Ok(())
}
