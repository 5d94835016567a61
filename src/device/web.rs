//! What the Chromium and WebDriver targets share: page addresses, screenshots and typed text.

use std::path::Path;
use std::time::Duration;

use base64::Engine;
use serde_json::Value;
use url::Url;

use super::{Capture, DeviceError};
use crate::geometry::{ScreenBox, ScreenPoint};
use crate::vision::Node;

/// The long-press timeout of browsers and of iOS, and the longest default that Android has had.
pub(super) const LONG_PRESS: Duration = Duration::from_millis(500);

/// A JavaScript expression for the text that a page shows, its fields' contents included.
pub(super) const PAGE_TEXT: &str = "[document.body?.innerText ?? '', \
    ...[...document.querySelectorAll('input, textarea')] \
    .filter(field => !['password', 'checkbox', 'radio'].includes(field.type)) \
    .filter(field => field.checkVisibility?.({visibilityProperty: true}) ?? field.offsetParent) \
    .map(field => field.value)].join('\\n')";

/// A JavaScript expression for what [`nodes`] reads.
pub(super) const PAGE_NODES: &str = include_str!("page_nodes.js");

/// A JavaScript expression that empties the storage of the page's origin.
pub(super) const CLEAR_STORAGE: &str = "[localStorage, sessionStorage].map(it => it.clear())";

/// Reads the value of [`PAGE_NODES`].
pub(super) fn nodes(listed: Value) -> Option<Vec<Node>> {
    type Listed = ([f32; 4], String, String, String, String, bool);
    let node =
        |([left, top, right, bottom], text, description, id, class, clickable): Listed| Node {
            area: ScreenBox {
                top_left: ScreenPoint { x: left, y: top },
                bottom_right: ScreenPoint {
                    x: right,
                    y: bottom,
                },
            },
            text,
            description,
            id,
            class,
            clickable,
        };
    let listed: Vec<Listed> = serde_json::from_value(listed).ok()?;
    Some(listed.into_iter().map(node).collect())
}

/// A page's address without the parts that may hold credentials.
pub(super) fn public_url(url: &Url) -> String {
    let place = &url[url::Position::BeforeHost..url::Position::AfterPath];
    format!("{}://{place}", url.scheme())
}

/// Refuses a link that leaves the site of `page`. The browser runs on the user's own network, so
/// any other address could be one of their services.
pub(super) fn check_link(page: Option<&Url>, link: &Url) -> Result<(), DeviceError> {
    if page.is_some_and(|page| page.origin() == link.origin()) {
        return Ok(());
    }
    Err(DeviceError::Unsupported(
        "in a browser, `open` stays on the scheme, host and port of the page that replay starts on; \
         start on that site, or put a variable in the URL"
            .to_owned(),
    ))
}

/// The origin of `address`, if that is a web page's and not the one of `page`.
pub(super) fn other_site(page: &Url, address: &str) -> Option<String> {
    let origin = Url::parse(address).ok()?.origin();
    (origin.is_tuple() && origin != page.origin()).then(|| origin.ascii_serialization())
}

/// The refusal of `what`, which only an Android device over adb can do.
pub(super) fn only_on_android(what: &str) -> DeviceError {
    DeviceError::Unsupported(format!("only an Android device over adb can {what}"))
}

/// Reads an `http`, `https` or `file` URL, or the path of a file that exists.
pub(super) fn page_url(text: &str) -> Result<Url, DeviceError> {
    let as_url = Url::parse(text).ok();
    let as_file = || Url::from_file_path(Path::new(text).canonicalize().ok()?).ok();
    as_url
        .filter(|url| ["http", "https", "file"].contains(&url.scheme()))
        .or_else(as_file)
        .ok_or_else(|| {
            DeviceError::NotSent(
                "the page is neither a URL nor a file that exists; \
                 write it in full, as in http://localhost:3000/"
                    .to_owned(),
            )
        })
}

/// Decodes a screenshot that came as base64 text.
pub(super) fn capture(encoded: &Value) -> Result<Capture, DeviceError> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        DeviceError::NotSent(format!(
            "the target sent an unreadable screenshot ({cause})"
        ))
    };
    // Some Appium drivers wrap the text into lines.
    let unwrapped: String = encoded.as_str().unwrap_or_default().lines().collect();
    let bytes = (base64::engine::general_purpose::STANDARD.decode(unwrapped))
        .map_err(|error| unreadable(&error))?;
    let image = image::load_from_memory(&bytes).map_err(|error| unreadable(&error))?;
    Ok(Capture {
        picture: image.into_rgb8(),
        hidden: false,
    })
}

/// Refuses text with a character that would act as a key. A newline is allowed, and is Enter.
pub(super) fn check_text(text: &str, is_key: impl Fn(char) -> bool) -> Result<(), DeviceError> {
    match text
        .chars()
        .find(|&c| c != '\n' && (c.is_control() || is_key(c)))
    {
        Some(c) => Err(DeviceError::Unsupported(format!(
            "the character U+{:04X} would arrive as a key, not as text; \
             take it out or use a `key` step",
            u32::from(c)
        ))),
        None => Ok(()),
    }
}

/// The refusal of a key that the target lacks.
pub(super) fn no_such_key(key: super::Key) -> DeviceError {
    DeviceError::Unsupported(format!(
        "this target has no `{key}` key; remove the step or mark it `optional: true`"
    ))
}
