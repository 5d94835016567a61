//! What W3C WebDriver leaves to each kind of session: keys, launching and rotation.

use serde_json::{Value, json};

use crate::device::{DeviceError, Key, web};
use crate::geometry::Rotation;
use crate::touch::w3c as actions;

/// A command to POST below the session's path.
pub(super) type Command = (&'static str, Value);

/// What a session drives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Platform {
    /// A web page, in CSS pixels.
    Browser,
    /// An Android app through Appium, in pixels.
    Android,
    /// An iOS app through Appium, in points.
    Ios,
}

/// A capability that the server granted, which Appium may name with or without its prefix.
pub(super) fn capability<'a>(granted: &'a Value, name: &str) -> &'a Value {
    granted
        .get(name)
        .unwrap_or(&granted[format!("appium:{name}")])
}

/// Runs JavaScript in a page, or one of Appium's `mobile:` commands.
pub(super) fn execute(script: &str, arguments: Value) -> Command {
    ("execute/sync", json!({"script": script, "args": arguments}))
}

impl Platform {
    pub fn of(granted: &Value) -> Self {
        let text = |name| {
            capability(granted, name)
                .as_str()
                .unwrap_or_default()
                .to_lowercase()
        };
        match (text("browserName").as_str(), text("platformName").as_str()) {
            ("", "android") => Self::Android,
            ("", "ios") => Self::Ios,
            _ => Self::Browser,
        }
    }

    pub fn press(self, key: Key) -> Result<Command, DeviceError> {
        let keyboard = |code| ("actions", actions::keys([code].into_iter()));
        let button = |name: &str| execute("mobile: pressButton", json!([{"name": name}]));
        Ok(match (self, key) {
            (Self::Android, _) => {
                execute("mobile: pressKey", json!([{"keycode": key.android_code()}]))
            }
            (Self::Ios, Key::Home) => button("home"),
            (Self::Ios, Key::VolumeUp) => button("volumeup"),
            (Self::Ios, Key::VolumeDown) => button("volumedown"),
            (Self::Browser, Key::Back) => ("back", json!({})),
            (_, Key::Enter | Key::Search) | (Self::Ios, Key::Next) => keyboard(actions::ENTER),
            (_, Key::Delete) => keyboard('\u{e003}'),
            (Self::Browser, Key::Tab | Key::Next) => keyboard('\u{e004}'),
            (Self::Browser, Key::Escape) => keyboard('\u{e00c}'),
            _ => return Err(web::no_such_key(key)),
        })
    }

    /// Appium's command `mobile: VERB` for an app.
    pub fn on_app(self, verb: &str, app: &str) -> Command {
        let key = if self == Self::Ios {
            "bundleId"
        } else {
            "appId"
        };
        execute(&format!("mobile: {verb}"), json!([{key: app}]))
    }

    /// Appium's command for opening `url` in `app`, and in no other.
    pub fn deep_link(self, app: &str, url: &str) -> Command {
        let key = if self == Self::Ios {
            "bundleId"
        } else {
            "package"
        };
        execute("mobile: deepLink", json!([{"url": url, key: app}]))
    }
}

/// Appium's command for turning the display, which knows only two ways up.
pub(super) fn rotate(granted: &Value, rotation: Rotation) -> Result<Command, DeviceError> {
    let on_appium = Platform::of(granted) != Platform::Browser
        || capability(granted, "automationName").is_string();
    let refusal = match rotation {
        _ if !on_appium => "only Appium can rotate over WebDriver; use --device chrome:URL",
        Rotation::R0 => return Ok(("orientation", json!({"orientation": "PORTRAIT"}))),
        Rotation::R90 => return Ok(("orientation", json!({"orientation": "LANDSCAPE"}))),
        _ => "Appium has no reversed orientations; write `portrait` or `landscape`",
    };
    Err(DeviceError::Unsupported(refusal.to_owned()))
}
