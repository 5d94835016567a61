//! A web page in headless Chromium, with a phone's screen and real touch events.

mod devtools;
mod input;
mod process;
mod screen;

use std::time::Instant;

use serde_json::json;
use url::Url;

use super::{Action, Capture, Description, Device, DeviceError, web};
use crate::geometry::{Rotation, Screen};
use crate::picture::Picture;
use crate::touch::MAX_FINGERS;
use devtools::Tab;

pub use process::find_browser;
pub use screen::PhoneScreen;

/// JPEG is several times quicker to make than PNG, and at this quality keeps small text sharp.
const SCREENSHOT_QUALITY: u32 = 85;

/// How to set the browser up.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The phone to emulate. By default 360 x 800 dp at two pixels a dp.
    pub screen: Option<PhoneScreen>,
    /// Whether an uncaught JavaScript exception counts as a crash. Many sound pages throw some.
    pub errors_are_crashes: bool,
}

/// A Chromium of our own, showing one page.
pub struct Browser {
    tab: Tab,
    url: Url,
    phone: PhoneScreen,
    rotation: Rotation,
    errors_are_crashes: bool,
    /// Whether the page is still as it was loaded, so that launching need not load it again.
    untouched: bool,
}

impl Browser {
    /// Starts Chromium with an empty profile and loads `page`, a URL or a file's path.
    pub fn open(page: &str, options: &Options) -> Result<Self, DeviceError> {
        let url = web::page_url(page)?;
        let phone = options.screen.unwrap_or_default();
        let mut browser = Self {
            tab: Tab::open(phone.scale)?,
            url,
            phone,
            rotation: Rotation::R0,
            errors_are_crashes: options.errors_are_crashes,
            untouched: true,
        };
        browser.set_up()?;
        browser.load()?;
        Ok(browser)
    }

    fn set_up(&mut self) -> Result<(), DeviceError> {
        let version = self.tab.call("Browser.getVersion", json!({}))?;
        let product = version["product"]
            .as_str()
            .unwrap_or_default()
            .replace("Headless", "");
        let agent = format!(
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) \
             {product} Mobile Safari/537.36"
        );
        let touch = json!({"enabled": true, "maxTouchPoints": MAX_FINGERS});
        for (method, params) in [
            ("Inspector.enable", json!({})),
            ("Page.enable", json!({})),
            ("Runtime.enable", json!({})),
            ("Browser.setDownloadBehavior", json!({"behavior": "deny"})),
            (
                "Emulation.setUserAgentOverride",
                json!({"userAgent": agent}),
            ),
            ("Emulation.setTouchEmulationEnabled", touch),
            (
                "Emulation.setDeviceMetricsOverride",
                self.phone.metrics(self.rotation),
            ),
        ] {
            self.tab.send(method, params)?;
        }
        self.tab.finish().map(drop)
    }

    fn load(&mut self) -> Result<(), DeviceError> {
        self.tab.happened.parsed = false;
        let outcome = self
            .tab
            .call("Page.navigate", json!({"url": self.url.as_str()}))?;
        if let Some(error) = outcome["errorText"].as_str() {
            return Err(DeviceError::NotSent(format!(
                "Chromium cannot load {} ({error}); check the address and that its server runs",
                self.public_url()
            )));
        }
        // Going to a fragment of the page that is already shown starts no loader.
        if outcome["loaderId"].is_null() {
            self.tab.call("Page.reload", json!({}))?;
        }
        self.tab.wait_until(|tab| tab.happened.parsed)?;
        next_frame(&mut self.tab)?;
        // Or `back` on the first page would lead to the blank one before it.
        self.tab
            .ask("Page.resetNavigationHistory", json!({}))
            .map(drop)
    }

    /// The page's address without the parts that may hold credentials.
    fn public_url(&self) -> String {
        let url = &self.url;
        let place = &url[url::Position::BeforeHost..url::Position::AfterPath];
        format!("{}://{place}", url.scheme())
    }

    fn rotate(&mut self, rotation: Rotation) -> Result<(), DeviceError> {
        self.tab.call(
            "Emulation.setDeviceMetricsOverride",
            self.phone.metrics(rotation),
        )?;
        self.rotation = rotation;
        next_frame(&mut self.tab)
    }
}

/// Waits until the page has drawn what it was last sent. Touches are dropped before a first frame.
fn next_frame(tab: &mut Tab) -> Result<(), DeviceError> {
    let two_frames =
        "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))";
    tab.evaluate(two_frames).map(drop)
}

impl Device for Browser {
    fn describe(&self) -> Description {
        Description {
            name: format!("Chromium {} on {}", self.phone, self.public_url()),
            route: "DevTools touch events".to_owned(),
            long_press: web::LONG_PRESS,
        }
    }

    fn screen(&mut self) -> Result<Screen, DeviceError> {
        Ok(self.phone.turned(self.rotation))
    }

    fn check(&self, action: &Action) -> Result<(), DeviceError> {
        match action {
            Action::Key(key) => input::check_key(*key),
            Action::Text(text) => web::check_text(text, |_| false),
            Action::Touch(_) | Action::Rotate(_) | Action::Launch(_) => Ok(()),
        }
    }

    fn look(&mut self, after: Instant) -> Result<Capture, DeviceError> {
        std::thread::sleep(after.saturating_duration_since(Instant::now()));
        let params =
            json!({"format": "jpeg", "quality": SCREENSHOT_QUALITY, "optimizeForSpeed": true});
        let shot = self.tab.ask("Page.captureScreenshot", params)?;
        if self.tab.happened.crashed {
            let screen = self.screen()?;
            let picture = Picture::new(screen.width, screen.height);
            return Ok(Capture {
                picture,
                hidden: true,
            });
        }
        web::capture(&shot["data"])
    }

    /// Launching loads the page that was opened again, whatever app the script names.
    fn perform(&mut self, action: &Action) -> Result<(), DeviceError> {
        self.check(action)?;
        if self.tab.happened.crashed {
            return Err(DeviceError::NotSent(
                "the page has crashed and takes no more input".to_owned(),
            ));
        }
        let untouched = std::mem::take(&mut self.untouched);
        match action {
            Action::Touch(plan) => input::touch(&mut self.tab, plan, self.phone.scale),
            Action::Key(key) => input::press(&mut self.tab, *key),
            Action::Text(text) => input::type_text(&mut self.tab, text),
            Action::Rotate(rotation) => self.rotate(*rotation),
            Action::Launch(_) if untouched => Ok(()),
            Action::Launch(_) => self.load(),
        }
    }

    fn crashes(&mut self, _app: Option<&str>) -> Result<Option<Vec<String>>, DeviceError> {
        self.tab.catch_up()?;
        let happened = &self.tab.happened;
        let errors = happened
            .errors
            .iter()
            .filter(|_| self.errors_are_crashes)
            .cloned();
        let death = happened
            .crashed
            .then(|| "the page's process died".to_owned());
        Ok(Some(errors.chain(death).collect()))
    }

    fn text(&mut self) -> Result<Option<String>, DeviceError> {
        let text = self.tab.evaluate(web::PAGE_TEXT)?;
        Ok(Some(text.as_str().unwrap_or_default().to_owned()))
    }
}
