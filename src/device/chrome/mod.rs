//! A web page in headless Chromium, with a phone's screen and real touch events.

mod devtools;
mod input;
mod live;
mod process;
mod screen;

use std::time::Instant;

use serde_json::json;
use url::Url;

use super::{Action, Capture, Crash, Description, Device, DeviceError, web};
use crate::geometry::{Rotation, Screen};
use crate::picture::Picture;
use crate::touch::MAX_FINGERS;
use crate::vision::Node;
use devtools::Tab;

pub(crate) use live::decode_frame;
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
    /// Whether the page is told that its user prefers a dark theme.
    pub dark: bool,
    /// How many times slower than this computer the page's scripts run.
    pub cpu_slowdown: Option<f32>,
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
    /// Whether a blank page stands in for the closed app.
    closed: bool,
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
            closed: false,
        };
        browser.set_up(options)?;
        browser.load()?;
        Ok(browser)
    }

    fn set_up(&mut self, options: &Options) -> Result<(), DeviceError> {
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
        if options.dark {
            let features = [json!({"name": "prefers-color-scheme", "value": "dark"})];
            self.tab
                .send("Emulation.setEmulatedMedia", json!({"features": features}))?;
        }
        if let Some(rate) = options.cpu_slowdown {
            self.tab
                .send("Emulation.setCPUThrottlingRate", json!({"rate": rate}))?;
        }
        self.tab.finish().map(drop)
    }

    fn load(&mut self) -> Result<(), DeviceError> {
        // Leaving first makes the load a whole one, even when only the URL's fragment differs.
        if !self.untouched {
            self.close()?;
        }
        self.go_to(&self.url.clone())?;
        // Or `back` on the first page would lead to the blank one before it.
        self.tab
            .ask("Page.resetNavigationHistory", json!({}))
            .map(drop)
    }

    fn close(&mut self) -> Result<(), DeviceError> {
        self.go_to(&Url::parse("about:blank").expect("it is a URL"))?;
        self.closed = true;
        Ok(())
    }

    fn reset(&mut self) -> Result<(), DeviceError> {
        // Storage can be emptied from a page of its origin only, and the page may write as it goes.
        self.load()?;
        self.tab.evaluate(web::CLEAR_STORAGE)?;
        self.close()?;
        self.tab.call("Network.clearBrowserCookies", json!({}))?;
        if self.url.origin().is_tuple() {
            let origin = self.url.origin().ascii_serialization();
            let params = json!({"origin": origin, "storageTypes": "all"});
            self.tab.call("Storage.clearDataForOrigin", params)?;
        }
        Ok(())
    }

    fn go_to(&mut self, url: &Url) -> Result<(), DeviceError> {
        // A new page gets a new process.
        (
            self.tab.happened.parsed,
            self.tab.happened.crashed,
            self.closed,
        ) = (false, false, false);
        let outcome = self
            .tab
            .call("Page.navigate", json!({"url": url.as_str()}))?;
        if let Some(error) = outcome["errorText"].as_str() {
            return Err(DeviceError::NotSent(format!(
                "Chromium cannot load {} ({error}); check the address and that its server runs",
                web::public_url(url)
            )));
        }
        // Going to a fragment of the page that is already shown starts no loader.
        if !outcome["loaderId"].is_null() {
            self.tab.wait_until(|tab| tab.happened.parsed)?;
        }
        next_frame(&mut self.tab)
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
            name: format!("Chromium {} on {}", self.phone, web::public_url(&self.url)),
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
            Action::Open { url, .. } => web::check_link(Some(&self.url), url),
            Action::Shortcut { .. } => Err(web::only_on_android("start a shortcut")),
            Action::Install(_) | Action::Push(_) => Err(web::only_on_android("take files")),
            _ => Ok(()),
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

    /// The app is the page that was opened, whichever one an action names.
    fn perform(&mut self, action: &Action) -> Result<(), DeviceError> {
        self.check(action)?;
        let crashed = self.tab.happened.crashed;
        let done = match action {
            Action::Launch(_) if self.untouched && !crashed => return Ok(()),
            Action::Launch(_) => self.load(),
            Action::Resume(_) if self.closed || crashed => self.load(),
            Action::Close(_) => self.close(),
            Action::Reset(_) => self.reset(),
            Action::Open { url, .. } => self.go_to(url),
            _ if crashed => Err(DeviceError::NotSent(
                "the page has crashed and takes no more input".to_owned(),
            )),
            Action::Touch(plan) => input::touch(&mut self.tab, plan, self.phone.scale),
            Action::Key(key) => input::press(&mut self.tab, *key),
            Action::Text(text) => input::type_text(&mut self.tab, text),
            Action::Rotate(rotation) => self.rotate(*rotation),
            Action::Resume(_) | Action::Shortcut { .. } | Action::Install(_) | Action::Push(_) => {
                Ok(())
            }
        };
        self.untouched = false;
        done
    }

    fn own_app(&self) -> Option<String> {
        Some(web::public_url(&self.url))
    }

    fn crashes(&mut self, _app: Option<&str>) -> Result<Option<Vec<Crash>>, DeviceError> {
        self.tab.catch_up()?;
        let faults = self.tab.happened.faults.iter();
        let counted = faults.filter(|(_, is_death)| *is_death || self.errors_are_crashes);
        Ok(Some(counted.map(|(crash, _)| crash.clone()).collect()))
    }

    /// The origin of the page, once a link has led away from the one that it was opened on.
    fn front_app(&mut self) -> Result<Option<String>, DeviceError> {
        let here = self.tab.evaluate("location.href")?;
        Ok(web::other_site(
            &self.url,
            here.as_str().unwrap_or_default(),
        ))
    }

    fn shows_keyboard(&mut self) -> Result<Option<bool>, DeviceError> {
        Ok(Some(false))
    }

    fn hierarchy(&mut self) -> Result<Option<Vec<Node>>, DeviceError> {
        Ok(web::nodes(self.tab.evaluate(web::PAGE_NODES)?))
    }

    fn log(&mut self, _app: &str) -> Result<Option<String>, DeviceError> {
        self.tab.catch_up()?;
        Ok(Some(self.tab.happened.console.make_contiguous().join("\n")))
    }

    fn text(&mut self) -> Result<Option<String>, DeviceError> {
        let text = self.tab.evaluate(web::PAGE_TEXT)?;
        Ok(Some(text.as_str().unwrap_or_default().to_owned()))
    }
}
