//! Any target behind a W3C WebDriver server: a browser's driver, Appium or a device cloud.
//!
//! Its pixels are the server's own units: CSS pixels, Android pixels or iOS points.

mod client;
mod platform;

use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};
use url::Url;

use super::{Action, Capture, Description, Device, DeviceError, hierarchy, web};
use crate::geometry::{BASE_DENSITY, Rotation, Screen};
use crate::touch::{RecordedScreen, w3c as actions};
use crate::vision::Node;
use client::Client;
use platform::{Command, Platform, capability, execute};

/// The key under which W3C WebDriver names an element.
const ELEMENT_KEY: &str = "element-6066-11e4-a52e-4f735466cecf";

const VIEWPORT: &str =
    "const {width, height, scale} = visualViewport; return {width, height, scale}";

/// Reads a JSON object of capabilities.
pub fn read_capabilities(file: &Path) -> Result<Value, DeviceError> {
    let failed = |cause: &dyn std::fmt::Display| {
        DeviceError::NotSent(format!(
            "cannot read the capabilities in {} ({cause}); give a JSON file such as \
             {{\"browserName\": \"chrome\"}}",
            file.display()
        ))
    };
    let text = crate::text::read(file).map_err(|error| failed(&error))?;
    // Read as any value first: serde's type errors would quote the file, credentials and all.
    match serde_json::from_str(&text) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err(failed(&"it is not an object")),
        Err(error) => Err(failed(&error)),
    }
}

/// A session on a WebDriver server. Dropping it ends the session.
pub struct Session {
    client: Client,
    id: String,
    granted: Value,
    platform: Platform,
    page: Option<Url>,
    /// Whether the page is still as it was loaded, so that launching need not load it again.
    untouched: bool,
    /// Whether a blank page stands in for the closed app.
    closed: bool,
}

impl Session {
    /// Starts a session on the server at `address`, and opens `page` in it when one is given.
    ///
    /// `capabilities` is a plain object, one with `alwaysMatch` or `firstMatch`, or a whole request.
    pub fn open(
        address: &str,
        capabilities: Value,
        page: Option<&str>,
    ) -> Result<Self, DeviceError> {
        let mut client = Client::new(address, &capabilities)?;
        let page = page.map(web::page_url).transpose()?;
        page.iter().for_each(|page| client.hide(page));
        let has = |key| capabilities.get(key).is_some();
        let request = if has("capabilities") {
            capabilities
        } else if has("alwaysMatch") || has("firstMatch") {
            json!({"capabilities": capabilities})
        } else {
            json!({"capabilities": {"alwaysMatch": capabilities}})
        };
        let created = client.request("POST", "session", &request)?;
        let id = created["sessionId"].as_str().ok_or_else(|| {
            DeviceError::NotSent(format!(
                "the server at {} started no W3C session; update it, or check the URL",
                client.origin()
            ))
        })?;
        let session = Self {
            client,
            id: id.to_owned(),
            granted: created["capabilities"].clone(),
            platform: Platform::of(&created["capabilities"]),
            page,
            untouched: true,
            closed: false,
        };
        session
            .load_page()
            .into_iter()
            .try_for_each(|command| session.post(command).map(drop))?;
        Ok(session)
    }

    fn get(&self, path: &str) -> Result<Value, DeviceError> {
        self.client
            .request("GET", &format!("session/{}/{path}", self.id), &Value::Null)
    }

    fn post(&self, (path, body): (&str, Value)) -> Result<Value, DeviceError> {
        self.client
            .request("POST", &format!("session/{}/{path}", self.id), &body)
    }

    fn load_page(&self) -> Option<Command> {
        self.page
            .as_ref()
            .map(|page| ("url", json!({"url": page.as_str()})))
    }

    /// The commands that perform `action`, except for typing in an app.
    fn commands(&self, action: &Action) -> Result<Vec<Command>, DeviceError> {
        Ok(match action {
            Action::Touch(plan) => {
                let on_chromedriver = self.granted["chrome"]["chromedriverVersion"].is_string();
                vec![("actions", actions::touch(plan, on_chromedriver))]
            }
            Action::Key(key) => vec![self.platform.press(*key)?],
            // In a browser only keys are sent: text sent to a file input would upload that file.
            Action::Text(text) => {
                web::check_text(text, actions::is_key)?;
                vec![("actions", actions::text(text))]
            }
            Action::Rotate(rotation) => vec![platform::rotate(&self.granted, *rotation)?],
            Action::Shortcut { .. } => return Err(web::only_on_android("start a shortcut")),
            Action::Install(_) | Action::Push(_) => return Err(web::only_on_android("take files")),
            _ if self.platform == Platform::Browser => self.page_commands(action)?,
            Action::Launch(app) => ["terminateApp", "activateApp"]
                .map(|verb| self.platform.on_app(verb, app))
                .into(),
            Action::Resume(app) => vec![self.platform.on_app("activateApp", app)],
            Action::Close(app) => vec![self.platform.on_app("terminateApp", app)],
            Action::Reset(app) => vec![self.platform.on_app("clearApp", app)],
            Action::Open { app, url } => vec![self.platform.deep_link(app, url.as_str())],
        })
    }

    /// In a browser the app is the page that the session started on.
    fn page_commands(&self, action: &Action) -> Result<Vec<Command>, DeviceError> {
        let go_to = |url: &str| ("url", json!({"url": url}));
        Ok(match (action, self.load_page()) {
            (Action::Open { url, .. }, _) => {
                web::check_link(self.page.as_ref(), url)?;
                vec![go_to(url.as_str())]
            }
            (Action::Launch(_), Some(load)) if !self.untouched => vec![go_to("about:blank"), load],
            (Action::Resume(_), Some(load)) if self.closed => vec![load],
            (Action::Launch(_) | Action::Resume(_), _) => Vec::new(),
            (Action::Close(_), Some(_)) => vec![go_to("about:blank")],
            (Action::Reset(_), Some(load)) => vec![load, execute(web::CLEAR_STORAGE, json!([]))],
            _ => {
                let refusal = "there is no page to close or reset; name it with --page URL";
                return Err(DeviceError::Unsupported(refusal.to_owned()));
            }
        })
    }

    /// The text of the widgets that `xpath` selects, a line each.
    fn text_of(&self, xpath: &str) -> Result<Value, DeviceError> {
        let found = self.post(("elements", json!({"using": "xpath", "value": xpath})))?;
        let mut lines = Vec::new();
        for id in (found.as_array().into_iter().flatten()).filter_map(|it| it[ELEMENT_KEY].as_str())
        {
            let text = self.get(&format!("element/{id}/text"))?;
            lines.extend(text.as_str().map(str::to_owned));
        }
        Ok(lines.join("\n").into())
    }

    /// Appium's key actions know only a keyboard's letters, but a field takes any text.
    fn type_in_app(&self, text: &str) -> Result<(), DeviceError> {
        let focused = self.get("element/active")?;
        let id = focused[ELEMENT_KEY].as_str().ok_or_else(|| {
            DeviceError::NotSent("no field has the focus; tap one before typing".to_owned())
        })?;
        self.post((&format!("element/{id}/value"), json!({"text": text})))
            .map(drop)
    }
}

impl Device for Session {
    fn describe(&self) -> Description {
        let names = ["browserName", "deviceName", "platformName"];
        let name = names
            .iter()
            .filter_map(|name| capability(&self.granted, name).as_str());
        let name = name
            .filter(|name| !name.is_empty())
            .collect::<Vec<_>>()
            .join(", ");
        Description {
            name: format!("{} at {}", self.client.redact(&name), self.client.origin()),
            route: "W3C Actions".to_owned(),
            long_press: web::LONG_PRESS,
        }
    }

    fn screen(&mut self) -> Result<Screen, DeviceError> {
        let size = match self.platform {
            Platform::Browser => self.post(execute(VIEWPORT, json!([])))?,
            Platform::Android | Platform::Ios => self.get("window/rect")?,
        };
        let side = |name: &str| {
            let side = size[name].as_f64().filter(|side| *side >= 1.0);
            side.map(|side| side as u32).ok_or_else(|| {
                DeviceError::NotSent("the WebDriver server reports no screen size".to_owned())
            })
        };
        let (width, height) = (side("width")?, side("height")?);
        let density = match self.platform {
            Platform::Browser => BASE_DENSITY / size["scale"].as_f64().unwrap_or(1.0) as f32,
            Platform::Ios => BASE_DENSITY,
            Platform::Android => {
                let stated = capability(&self.granted, "deviceScreenDensity").as_f64();
                let density = stated.filter(|dpi| *dpi >= 1.0).map(|dpi| dpi as f32);
                RecordedScreen {
                    width,
                    height,
                    density,
                }
                .px_per_dp()
                    * BASE_DENSITY
            }
        };
        // Appium counts from portrait on every device, so a wide screen is a turned one.
        let rotation = Rotation::from_quarters(i32::from(width > height));
        Ok(Screen {
            width,
            height,
            density,
            rotation,
        })
    }

    fn check(&self, action: &Action) -> Result<(), DeviceError> {
        self.commands(action).map(drop)
    }

    fn look(&mut self, after: Instant) -> Result<Capture, DeviceError> {
        std::thread::sleep(after.saturating_duration_since(Instant::now()));
        web::capture(&self.get("screenshot")?)
    }

    fn perform(&mut self, action: &Action) -> Result<(), DeviceError> {
        let commands = self.commands(action)?;
        self.untouched &= commands.is_empty();
        self.closed = matches!(action, Action::Close(_));
        match action {
            Action::Text(text) if self.platform != Platform::Browser => self.type_in_app(text)?,
            _ => (commands.into_iter()).try_for_each(|command| self.post(command).map(drop))?,
        }
        if self.platform == Platform::Browser && matches!(action, Action::Reset(_)) {
            let cookies = format!("session/{}/cookie", self.id);
            self.client.request("DELETE", &cookies, &Value::Null)?;
        }
        Ok(())
    }

    fn own_app(&self) -> Option<String> {
        self.page.as_ref().map(web::public_url)
    }

    fn front_app(&mut self) -> Result<Option<String>, DeviceError> {
        let Some(page) = &self.page else {
            return Ok(None);
        };
        Ok(web::other_site(
            page,
            self.get("url")?.as_str().unwrap_or_default(),
        ))
    }

    fn shows_keyboard(&mut self) -> Result<Option<bool>, DeviceError> {
        if capability(&self.granted, "automationName").is_null() {
            return Ok(Some(false));
        }
        Ok(self
            .post(execute("mobile: isKeyboardShown", json!([])))?
            .as_bool())
    }

    fn hierarchy(&mut self) -> Result<Option<Vec<Node>>, DeviceError> {
        Ok(match self.platform {
            Platform::Browser => {
                let listing = format!("return (\n{})", web::PAGE_NODES);
                web::nodes(self.post(execute(&listing, json!([])))?)
            }
            Platform::Android => {
                let screen = self.screen()?;
                (self.get("source")?.as_str()).map(|xml| hierarchy::parse(xml, &screen))
            }
            Platform::Ios => None,
        })
    }

    fn text(&mut self) -> Result<Option<String>, DeviceError> {
        let text = match self.platform {
            Platform::Browser => {
                self.post(execute(&format!("return {}", web::PAGE_TEXT), json!([])))?
            }
            Platform::Android => self.text_of("//*[@text!='']")?,
            Platform::Ios => self.text_of("//*[@visible='true' and (@label!='' or @value!='')]")?,
        };
        Ok(text.as_str().map(str::to_owned))
    }
}

impl Drop for Session {
    /// Ending the session also lifts its fingers.
    fn drop(&mut self) {
        let _ = self
            .client
            .request("DELETE", &format!("session/{}", self.id), &Value::Null);
    }
}
