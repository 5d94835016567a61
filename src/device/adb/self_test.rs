//! A harmless test of one device: it opens each route and takes captures, but touches nothing,
//! wakes nothing and changes no setting. The findings hold no serial, so they can be shared.

use std::time::Instant;

use super::connection::Connection;
use super::display::Viewport;
use super::input::PERMISSION_ADVICE;
use super::keyboard;
use super::phone::open_route;
use super::route::Route;
use super::touchscreen::Touchscreen;
use super::{Options, capture, window};
use crate::device::DeviceError;

/// How one check came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    /// It works.
    Ok,
    /// It does not work, and the main job can do without it.
    Note,
    /// It must be mended first.
    Fail,
}

/// One check and its outcome.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Finding {
    /// How it came out.
    pub health: Health,
    /// What was checked.
    pub subject: String,
    /// What was found, with the next step when something is wrong.
    pub detail: String,
}

impl Finding {
    /// A finding that is fine when `outcome` is `Ok`, and `otherwise` when it is not.
    pub fn new(subject: &str, outcome: Result<String, String>, otherwise: Health) -> Self {
        Self {
            health: if outcome.is_ok() {
                Health::Ok
            } else {
                otherwise
            },
            subject: subject.into(),
            detail: outcome.unwrap_or_else(|trouble| trouble),
        }
    }
}

/// Tests the device that `options` name. Fails only when it cannot be reached.
pub fn self_test(options: &Options) -> Result<Vec<Finding>, DeviceError> {
    let connection = &mut Connection::open(options)?;
    let mut findings = Vec::new();
    let mut report = |subject: &str, outcome, otherwise| {
        findings.push(Finding::new(subject, outcome, otherwise));
    };

    let (model, api) = (connection.model()?, connection.api);
    let build = connection.ask("getprop ro.build.fingerprint")?;
    report(
        "device",
        Ok(format!("{model}, API {api}, {build}")),
        Health::Fail,
    );

    let viewport = Viewport::read(connection, options.display.unwrap_or(0))?;
    let displays = Viewport::all(connection)?;
    let ids: Vec<u32> = displays.iter().map(|display| display.id).collect();
    let ([width, height], [panel_width, panel_height]) = (viewport.size, viewport.panel);
    let (density, quarters) = (viewport.density(connection)?, viewport.rotation as u8);
    let screen = format!(
        "{width}x{height} at {density} dpi on a {panel_width}x{panel_height} panel, rotation {quarters}, displays {ids:?}"
    );
    report("screen", Ok(screen), Health::Fail);

    let state = match (
        window::is_asleep(connection)?,
        window::is_locked(connection)?,
    ) {
        (false, false) => Ok("awake and unlocked".into()),
        (_, true) => Err("locked; unlock it before a replay if it has a code".into()),
        (true, _) => Err("asleep; a replay wakes it".into()),
    };
    report("state", state, Health::Note);

    let started = Instant::now();
    let captured = match reason(capture::capture(connection, &viewport, ids.len() > 1))? {
        Ok(Some(picture)) => {
            let (width, height) = picture.dimensions();
            Ok(format!(
                "{width}x{height} in {} ms",
                started.elapsed().as_millis()
            ))
        }
        Ok(None) => Err("the device gave no picture; leave any secure screen and try again".into()),
        Err(trouble) => Err(trouble),
    };
    report("capture", captured, Health::Fail);

    let permitted = keyboard::is_permitted(connection)?;
    let mut working = Vec::new();
    for route in Route::ALL {
        let opened = reason(open_route(route, connection, &viewport, options, permitted))?;
        working.extend(opened.is_ok().then_some(route));
        report(
            &format!("route {route}"),
            opened.map(|_| "opens".into()),
            Health::Note,
        );
    }
    let chosen = Route::preferred(api)
        .iter()
        .find(|route| working.contains(route));
    let touches = match chosen {
        Some(Route::Input) => Ok("through input: one finger, and no curves".into()),
        Some(route) => Ok(format!("through {route}")),
        None => Err("no route opens; see the lines above".into()),
    };
    report("touches", touches, Health::Fail);
    let text = match (permitted, working.contains(&Route::Scrcpy)) {
        (true, true) => Ok("any text".into()),
        (true, false) => Err("keys and ASCII only; other text needs the scrcpy route".into()),
        (false, _) => Err(PERMISSION_ADVICE.into()),
    };
    report("keys and text", text, Health::Note);

    let recording = match Touchscreen::all(connection)?.first() {
        Some(screen) => Ok(format!("exact touches from {:?}", screen.name)),
        None => Err("no touchscreen is readable; touches will come from the video alone".into()),
    };
    report("recording", recording, Health::Note);
    Ok(findings)
}

/// Sets what the device cannot do apart from a device that is gone.
fn reason<T>(outcome: Result<T, DeviceError>) -> Result<Result<T, String>, DeviceError> {
    match outcome {
        Err(DeviceError::Unsupported(reason)) => Ok(Err(reason)),
        other => other.map(Ok),
    }
}
