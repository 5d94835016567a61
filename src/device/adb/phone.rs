//! An Android device as a replay target.

use std::cell::{OnceCell, RefCell};
use std::time::{Duration, Instant};

use super::connection::{Connection, Undo, words};
use super::crashes::CrashLog;
use super::display::Viewport;
use super::evdev::Evdev;
use super::input::{Input, PERMISSION_ADVICE};
use super::keyboard;
use super::route::{Injector, Route, Surface, unusable};
use super::scrcpy::{MAX_PASTE_BYTES, Scrcpy};
use super::uinput::Uinput;
use super::{Options, apps, capture, window};
use crate::device::{Action, Capture, Crash, Description, Device, DeviceError, hierarchy};
use crate::geometry::{BASE_DENSITY, Screen};
use crate::picture::Picture;
use crate::vision::Node;

/// The long-press timeout when the setting is unset: the longer of Android's two defaults.
const DEFAULT_LONG_PRESS: Duration = Duration::from_millis(500);

/// How long the reason for a black screen is trusted. Asking costs two dumps, and dark themes
/// would pay that on every look.
const BLACK_REASON_LIFE: Duration = Duration::from_millis(500);

/// The most lines of an app's log to fetch.
const LOG_LINES: usize = 2000;

/// An Android device. Dropping it lifts every finger and puts back the rotation lock and clipboard.
pub struct Phone {
    injector: Box<dyn Injector>,
    /// Opened by the first text that needs it, which `check` sees first. The error is its reason.
    clipboard: OnceCell<Result<Scrcpy, String>>,
    rotation_lock: Option<Undo>,
    connection: RefCell<Connection>,
    options: Options,
    description: Description,
    /// Whether Android's own injection is allowed. Keys and text need it on every route.
    permitted: bool,
    /// As of the last call of `screen`, for which the caller has laid out its gestures.
    viewport: Viewport,
    several_panels: bool,
    density: f32,
    crash_log: CrashLog,
    /// When a black screen was last explained, and whether it was a secure one.
    black_reason: Option<(Instant, bool)>,
}

impl Phone {
    /// Connects, wakes the screen and picks the route for touches.
    pub fn open(options: &Options) -> Result<Self, DeviceError> {
        let mut connection = Connection::open(options)?;
        window::wake(&mut connection)?;
        let viewport = Viewport::read(&mut connection, options.display.unwrap_or(0))?;
        if viewport.id != 0 && viewport.panel_id.is_none() {
            return Err(DeviceError::Unsupported(format!(
                "display {} is virtual, so Android cannot capture it; choose a physical one",
                viewport.id
            )));
        }
        let permitted = keyboard::is_permitted(&mut connection)?;
        let (route, injector) = best_route(&mut connection, &viewport, options, permitted)?;
        let long_press = connection.ask("settings get secure long_press_timeout")?;
        let description = Description {
            name: format!(
                "{} ({})",
                connection.serial().to_owned(),
                connection.model()?
            ),
            route: route.to_string(),
            long_press: long_press
                .parse()
                .map_or(DEFAULT_LONG_PRESS, Duration::from_millis),
        };
        Ok(Self {
            injector,
            clipboard: OnceCell::new(),
            rotation_lock: None,
            options: options.clone(),
            description,
            permitted,
            several_panels: Viewport::all(&mut connection)?.len() > 1,
            density: viewport.density(&mut connection)?,
            viewport,
            crash_log: CrashLog::open(&mut connection)?,
            black_reason: None,
            connection: RefCell::new(connection),
        })
    }

    fn known_screen(&self) -> Screen {
        Screen {
            width: self.viewport.size[0],
            height: self.viewport.size[1],
            density: self.density,
            rotation: self.viewport.rotation,
        }
    }

    fn check_text(&self, text: &str) -> Result<(), String> {
        let Some(character) = keyboard::untypable(text) else {
            return Ok(());
        };
        if text.len() > MAX_PASTE_BYTES {
            return Err(format!(
                "Android takes at most {MAX_PASTE_BYTES} bytes of such text; split the step"
            ));
        }
        let clipboard = self.clipboard.get_or_init(|| {
            let connection = &mut self.connection.borrow_mut();
            Scrcpy::open(connection, self.viewport.id, &self.options).map_err(|e| e.to_string())
        });
        clipboard.as_ref().map(drop).map_err(|reason| {
            let code = u32::from(character);
            format!("Android can type {character:?} (U+{code:04X}) only through scrcpy's clipboard: {reason}")
        })
    }

    fn send(&mut self, action: &Action) -> Result<(), DeviceError> {
        let connection = self.connection.get_mut();
        let display = &self.viewport.option("--display");
        match action {
            Action::Touch(plan) => {
                let surface = Surface {
                    connection,
                    viewport: &self.viewport,
                    px_per_dp: self.density / BASE_DENSITY,
                };
                self.injector.play(plan, surface)
            }
            Action::Key(key) => keyboard::press(connection, &self.viewport, *key),
            Action::Text(text) => match (keyboard::untypable(text), self.clipboard.get_mut()) {
                (Some(_), Some(Ok(clipboard))) => clipboard.paste(text),
                _ => keyboard::type_text(connection, &self.viewport, text),
            },
            Action::Rotate(rotation) => {
                if self.rotation_lock.is_none() {
                    self.rotation_lock = Some(self.viewport.keep_rotation_lock(connection)?);
                }
                self.viewport.turn(connection, *rotation)
            }
            Action::Launch(app) => apps::launch(connection, display, app),
            Action::Resume(app) => apps::resume(connection, display, app),
            Action::Close(app) => apps::close(connection, app),
            Action::Reset(app) => apps::reset(connection, app),
            Action::Shortcut { app, label } => {
                apps::start_shortcut(connection, display, app, label)
            }
            Action::Open { app, url } => apps::open_link(connection, display, app, url.as_str()),
            Action::Install(apk) => apps::install(connection, apk),
            Action::Push(file) => apps::push(connection, file),
        }
    }

    fn focused(&mut self) -> Result<Option<[String; 2]>, DeviceError> {
        match self.viewport.id {
            0 => window::focused(self.connection.get_mut()),
            // The focus may be another display's.
            _ => Ok(None),
        }
    }

    /// Whether a black screen hides something. Fails when the device has gone to sleep.
    fn black_is_hidden(&mut self) -> Result<bool, DeviceError> {
        if let Some((asked, hidden)) = self.black_reason
            && asked.elapsed() < BLACK_REASON_LIFE
        {
            return Ok(hidden);
        }
        let connection = self.connection.get_mut();
        if window::is_asleep(connection)? {
            return Err(DeviceError::NotSent(format!(
                "{} went to sleep; turn on \"Stay awake\" in Developer options and run again",
                connection.serial()
            )));
        }
        let hidden = window::shows_secure_window(connection)?;
        self.black_reason = Some((Instant::now(), hidden));
        Ok(hidden)
    }
}

impl Device for Phone {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn screen(&mut self) -> Result<Screen, DeviceError> {
        let connection = self.connection.get_mut();
        let now = Viewport::read(connection, self.viewport.id)?;
        // Unfolding, or an override, changes the size and may change the density with it.
        if now.size != self.viewport.size {
            self.density = now.density(connection)?;
        }
        self.viewport = now;
        Ok(self.known_screen())
    }

    fn check(&self, action: &Action) -> Result<(), DeviceError> {
        let refusal = match action {
            Action::Touch(plan) => self.injector.refusal(plan, self.density / BASE_DENSITY),
            Action::Key(_) | Action::Text(_) if !self.permitted => {
                Some(format!("cannot send keys or text: {PERMISSION_ADVICE}"))
            }
            Action::Text(text) => self.check_text(text).err(),
            Action::Launch(app)
            | Action::Resume(app)
            | Action::Close(app)
            | Action::Reset(app)
            | Action::Shortcut { app, .. }
            | Action::Open { app, .. } => return apps::check_app_name(app),
            Action::Key(_) | Action::Rotate(_) | Action::Install(_) | Action::Push(_) => None,
        };
        refusal.map_or(Ok(()), |reason| Err(DeviceError::Unsupported(reason)))
    }

    fn look(&mut self, after: Instant) -> Result<Capture, DeviceError> {
        std::thread::sleep(after.saturating_duration_since(Instant::now()));
        let connection = self.connection.get_mut();
        let picture = capture::capture(connection, &self.viewport, self.several_panels)?;
        let black = picture.as_ref().is_none_or(capture::is_mostly_black);
        let hidden = (black && self.black_is_hidden()?) || picture.is_none();
        let [width, height] = self.viewport.size;
        let picture = picture.unwrap_or_else(|| Picture::new(width, height));
        Ok(Capture { picture, hidden })
    }

    fn perform(&mut self, action: &Action) -> Result<(), DeviceError> {
        self.check(action)?;
        self.connection.get_mut().ping()?;
        self.black_reason = None;
        let sent = self.send(action);
        // Streams do not acknowledge, so only a device that is still there shows that all arrived.
        match self.connection.get_mut().ping() {
            Ok(()) => sent,
            Err(lost) => Err(DeviceError::MaybeSent(lost.to_string())),
        }
    }

    fn crashes(&mut self, app: Option<&str>) -> Result<Option<Vec<Crash>>, DeviceError> {
        self.crash_log.since_open(self.connection.get_mut(), app)
    }

    fn front_app(&mut self) -> Result<Option<String>, DeviceError> {
        Ok(self.focused()?.map(|[package, _]| package))
    }

    fn front_activity(&mut self) -> Result<Option<String>, DeviceError> {
        Ok(self.focused()?.map(|[_, activity]| activity))
    }

    fn shows_keyboard(&mut self) -> Result<Option<bool>, DeviceError> {
        window::shows_keyboard(self.connection.get_mut())
    }

    fn hierarchy(&mut self) -> Result<Option<Vec<Node>>, DeviceError> {
        if self.viewport.id != 0 {
            return Ok(None);
        }
        let screen = self.known_screen();
        let xml = window::dump_hierarchy(self.connection.get_mut())?;
        Ok(xml.map(|xml| hierarchy::parse(&xml, &screen)))
    }

    /// Only the running process's lines: the rest of a phone's log is its owner's business.
    fn log(&mut self, app: &str) -> Result<Option<String>, DeviceError> {
        let connection = self.connection.get_mut();
        let found = connection.ask(&words(["pidof", apps::package(app)])?)?;
        let Some(id) = super::numbers(&found).first().copied() else {
            return Ok(None);
        };
        let log = connection.run(&format!(
            "logcat -d -v threadtime -t {LOG_LINES} --pid={id}"
        ))?;
        Ok(log.succeeded.then(|| log.text()))
    }

    fn text(&mut self) -> Result<Option<String>, DeviceError> {
        Ok(self.hierarchy()?.as_deref().map(hierarchy::text_of))
    }
}

/// Opens `route`. When it does not work on this device, the error is `Unsupported`.
pub(super) fn open_route(
    route: Route,
    connection: &mut Connection,
    viewport: &Viewport,
    options: &Options,
    permitted: bool,
) -> Result<Box<dyn Injector>, DeviceError> {
    Ok(match route {
        Route::Uinput => Box::new(Uinput::open(connection, viewport)?),
        Route::Evdev => Box::new(Evdev::open(connection, viewport)?),
        Route::Scrcpy | Route::Input if !permitted => return Err(unusable(PERMISSION_ADVICE)),
        Route::Scrcpy => Box::new(Scrcpy::open(connection, viewport.id, options)?),
        Route::Input => Box::new(Input::open(connection)?),
    })
}

/// The route that `options` force, else the first that works.
fn best_route(
    connection: &mut Connection,
    viewport: &Viewport,
    options: &Options,
    permitted: bool,
) -> Result<(Route, Box<dyn Injector>), DeviceError> {
    let routes = match &options.inject {
        Some(forced) => std::slice::from_ref(forced),
        None => Route::preferred(connection.api),
    };
    let mut last_reason = String::new();
    for &route in routes {
        match open_route(route, connection, viewport, options, permitted) {
            Ok(injector) => return Ok((route, injector)),
            Err(DeviceError::Unsupported(reason)) => last_reason = reason,
            Err(lost) => return Err(lost),
        }
    }
    let serial = connection.serial();
    Err(DeviceError::Unsupported(match options.inject {
        Some(route) => format!(
            "the {route} route cannot be used on {serial}: {last_reason}. Without --inject, another route is tried"
        ),
        None => format!("no route reaches {serial}: {last_reason}"),
    }))
}
