//! What the user wrote after `--device` → an open target.

use std::path::PathBuf;

use crate::device::{Device, DeviceError, adb, chrome, webdriver};
use crate::rig::Rig;

/// Settings for each kind of target. Build it with `..OpenOptions::default()`.
#[derive(Debug, Clone, Default)]
pub struct OpenOptions {
    /// For Android devices. A serial in the target's name outranks the one here.
    pub adb: adb::Options,
    /// For `chrome:URL`.
    pub chrome: chrome::Options,
    /// For `webdriver:URL`: a JSON file of capabilities.
    pub capabilities: Option<PathBuf>,
    /// For `webdriver:URL` with a browser: the page to start on.
    pub page: Option<String>,
}

impl OpenOptions {
    /// For each of `targets`, the settings that apply to it. One that applies to none is refused.
    pub fn share_out(&self, targets: &[Option<&str>]) -> Result<Vec<Self>, DeviceError> {
        let kinds = targets
            .iter()
            .copied()
            .map(Kind::of)
            .collect::<Result<Vec<_>, _>>()?;
        refuse_stray_settings(&kinds, self)?;
        let mut shares = Vec::new();
        for (index, kind) in kinds.iter().enumerate() {
            let (all, none) = (self.clone(), Self::default());
            shares.push(match kind {
                Kind::Adb(_) if kinds[..index].contains(kind) => {
                    let refusal = "an Android device is named twice; use --repeat to run it again";
                    return Err(DeviceError::NotSent(refusal.to_owned()));
                }
                Kind::Rig(_) => none,
                Kind::Adb(_) => Self {
                    adb: all.adb,
                    ..none
                },
                Kind::Chrome(_) => Self {
                    chrome: all.chrome,
                    ..none
                },
                Kind::WebDriver(_) => Self {
                    capabilities: all.capabilities,
                    page: all.page,
                    ..none
                },
            });
        }
        Ok(shares)
    }

    /// The options that open `target`, if it is an Android device.
    pub fn phone(&self, target: Option<&str>) -> Option<adb::Options> {
        match Kind::of(target) {
            Ok(Kind::Adb(serial)) => Some(self.for_serial(serial)),
            _ => None,
        }
    }

    fn for_serial(&self, serial: Option<&str>) -> adb::Options {
        adb::Options {
            serial: serial.map(str::to_owned).or(self.adb.serial.clone()),
            ..self.adb.clone()
        }
    }
}

/// Opens `SERIAL`, `chrome:URL`, `webdriver:URL` or `rig:FILE`; with `None`, the only adb device.
///
/// A setting that the target would ignore is refused. Errors never repeat a URL's credentials.
pub fn open(target: Option<&str>, options: &OpenOptions) -> Result<Box<dyn Device>, DeviceError> {
    let kind = Kind::of(target)?;
    refuse_stray_settings(&[kind], options)?;
    Ok(match kind {
        Kind::Adb(serial) => Box::new(adb::Phone::open(&options.for_serial(serial))?),
        Kind::Chrome(url) => Box::new(chrome::Browser::open(url, &options.chrome)?),
        Kind::Rig(file) => Box::new(Rig::load(file.as_ref())?),
        Kind::WebDriver(url) => {
            let file = options.capabilities.as_deref().ok_or_else(|| {
                DeviceError::NotSent(
                    "a WebDriver target needs capabilities; give them with --capabilities FILE.json"
                        .to_owned(),
                )
            })?;
            let capabilities = webdriver::read_capabilities(file)?;
            Box::new(webdriver::Session::open(
                url,
                capabilities,
                options.page.as_deref(),
            )?)
        }
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Kind<'a> {
    Adb(Option<&'a str>),
    Chrome(&'a str),
    WebDriver(&'a str),
    Rig(&'a str),
}

impl<'a> Kind<'a> {
    fn of(target: Option<&'a str>) -> Result<Self, DeviceError> {
        let Some(target) = target else {
            return Ok(Self::Adb(None));
        };
        match target.split_once(':').unwrap_or((target, "")) {
            ("chrome", url) => Ok(Self::Chrome(url)),
            ("webdriver", url) => Ok(Self::WebDriver(url)),
            ("rig", file) => Ok(Self::Rig(file)),
            // A mistyped URL may hold a password, so it must not reach adb's "not found" message.
            _ if target.contains(['/', '@']) => Err(DeviceError::NotSent(
                "--device takes an adb serial, chrome:URL, webdriver:URL or rig:FILE; \
                 put chrome: or webdriver: before a URL"
                    .to_owned(),
            )),
            _ => Ok(Self::Adb(Some(target))),
        }
    }
}

fn refuse_stray_settings(kinds: &[Kind<'_>], options: &OpenOptions) -> Result<(), DeviceError> {
    let android = (
        kinds.iter().any(|kind| matches!(kind, Kind::Adb(_))),
        "an Android device",
    );
    let chrome = (
        kinds.iter().any(|kind| matches!(kind, Kind::Chrome(_))),
        "--device chrome:URL",
    );
    let webdriver = (
        kinds.iter().any(|kind| matches!(kind, Kind::WebDriver(_))),
        "--device webdriver:URL",
    );
    let settings = [
        ("--inject", options.adb.inject.is_some(), android),
        ("--display", options.adb.display.is_some(), android),
        ("--screen", options.chrome.screen.is_some(), chrome),
        ("--page-errors", options.chrome.errors_are_crashes, chrome),
        ("--dark", options.chrome.dark, chrome),
        (
            "--cpu-slowdown",
            options.chrome.cpu_slowdown.is_some(),
            chrome,
        ),
        ("--capabilities", options.capabilities.is_some(), webdriver),
        ("--page", options.page.is_some(), webdriver),
    ];
    match settings
        .iter()
        .find(|(_, given, (fits, _))| *given && !fits)
    {
        Some((flag, _, (_, owner))) => Err(DeviceError::NotSent(format!(
            "{flag} applies only to {owner}; leave it out or choose that target"
        ))),
        None => Ok(()),
    }
}
