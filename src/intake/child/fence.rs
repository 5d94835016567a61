//! A device that takes input only while the project's app is in front.
//!
//! Replay lets its user's own script use pickers, the share sheet and the launcher. A stranger's may not.

use std::time::Instant;

use crate::device::{Action, Capture, Crash, Description, Device, DeviceError, Key};
use crate::geometry::Screen;
use crate::vision::Node;

/// The ends of the names of the packages that ask for permissions, from Android 10 on and before.
const PERMISSION_DIALOGS: [&str; 2] = [".permissioncontroller", ".packageinstaller"];

pub struct Fence {
    pub device: Box<dyn Device>,
    /// `None` in a browser, which names what is in front only once that is another site.
    pub app: Option<String>,
}

impl Fence {
    fn keep_in(&mut self) -> Result<(), DeviceError> {
        let front = self.device.front_app()?;
        let asks_permission = |front: &String| {
            self.app.is_some() && PERMISSION_DIALOGS.iter().any(|it| front.ends_with(it))
        };
        if front == self.app || front.as_ref().is_some_and(asks_permission) {
            return Ok(());
        }
        Err(DeviceError::NotSent(format!(
            "the steps have left the project's app, for {}; delete those that lead there",
            front.as_deref().unwrap_or("an unknown screen")
        )))
    }
}

macro_rules! passed_on {
    ($(fn $name:ident($($arg:ident: $type:ty),*) -> $answer:ty;)*) => {$(
        fn $name(&mut self, $($arg: $type),*) -> Result<$answer, DeviceError> {
            self.device.$name($($arg),*)
        }
    )*};
}

impl Device for Fence {
    fn perform(&mut self, action: &Action) -> Result<(), DeviceError> {
        match action {
            Action::Key(Key::Back | Key::Home) => {}
            Action::Touch(_) | Action::Key(_) | Action::Text(_) => self.keep_in()?,
            _ => {}
        }
        self.device.perform(action)
    }

    fn describe(&self) -> Description {
        self.device.describe()
    }

    fn check(&self, action: &Action) -> Result<(), DeviceError> {
        self.device.check(action)
    }

    fn own_app(&self) -> Option<String> {
        self.device.own_app()
    }

    passed_on! {
        fn screen() -> Screen;
        fn look(after: Instant) -> Capture;
        fn crashes(app: Option<&str>) -> Option<Vec<Crash>>;
        fn front_app() -> Option<String>;
        fn shows_keyboard() -> Option<bool>;
        fn hierarchy() -> Option<Vec<Node>>;
        fn log(app: &str) -> Option<String>;
        fn text() -> Option<String>;
    }
}
