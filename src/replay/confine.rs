//! Keeps touches and text inside the script's app.

use std::time::Duration;

use super::Fault;
use super::clock::Timer;
use crate::device::Device;
use crate::script::{AppAction, Key, Step, StepKind};

/// The ends of the packages that act for an app: permission dialogs, pickers and the share sheet.
const HELPERS: [&str; 7] = [
    "android.permissioncontroller",
    "android.packageinstaller",
    "android.documentsui",
    "android.intentresolver",
    "android.photopicker",
    "android.providers.media.module",
    "com.lbe.security.miui",
];

/// How long another app may stay in front, as one does while it hands back.
const HANDOVER: Duration = Duration::from_millis(1500);
const POLL: Duration = Duration::from_millis(250);

/// Which apps a run may touch.
pub(super) struct Confinement {
    /// The script's app. Without one, the first that a step touches.
    own: Option<String>,
    others: Vec<String>,
    /// Whether the script has gone to the launcher, and has not been seen back in its app.
    at_home: bool,
}

impl Confinement {
    pub fn new(app: Option<&str>, others: &[String]) -> Self {
        Self {
            own: app.map(str::to_owned),
            others: others.to_vec(),
            at_home: app.is_none(),
        }
    }

    /// Notes a step that has been done.
    pub fn follow(&mut self, step: &Step) {
        self.at_home |= matches!(
            step.kind,
            StepKind::Key(Key::Home | Key::Recents) | StepKind::App(AppAction::Close)
        );
    }

    /// The app in front, if it may not be touched and does not hand back soon.
    pub fn stranger(
        &mut self,
        device: &mut dyn Device,
        timer: &mut Timer<'_>,
    ) -> Result<Option<String>, Fault> {
        let deadline = timer.now() + HANDOVER;
        loop {
            let front = device.front_app()?.filter(|it| !self.allows(it));
            if front.is_none() || timer.now() >= deadline {
                return Ok(front);
            }
            timer.sleep(POLL)?;
        }
    }

    fn allows(&mut self, front: &str) -> bool {
        // A browser names only a site that is not its own.
        if front.contains("://") {
            return self
                .others
                .iter()
                .any(|it| it.trim_end_matches('/') == front);
        }
        let is_launcher = front.contains("launcher")
            || front.ends_with(".home")
            || front == "com.android.systemui";
        if is_launcher && self.own.as_deref() != Some(front) {
            return self.at_home || self.others.iter().any(|it| it == front);
        }
        if front == "android"
            || HELPERS.iter().any(|it| front.ends_with(it))
            || self.others.iter().any(|it| it == front)
        {
            return true;
        }
        let is_own = self.own.get_or_insert_with(|| front.to_owned()) == front;
        self.at_home &= !is_own;
        is_own
    }
}
