//! What is in front on the device: waking and unlocking it, secure windows, and starting apps.

use std::time::Duration;

use super::connection::{Connection, words};
use super::keyboard::KEYCODE_WAKEUP;
use super::{between, complaint};
use crate::device::DeviceError;

/// How long the screen gets to wake, and then a lock screen without a code to go.
const WAKE_LIMIT: Duration = Duration::from_secs(3);

/// The bit of a window's flags that keeps it out of captures.
const FLAG_SECURE: u32 = 0x2000;

pub(super) fn is_asleep(connection: &mut Connection) -> Result<bool, DeviceError> {
    let power = connection.ask("dumpsys power")?;
    Ok(between(&power, "mWakefulness=", "\n").is_some_and(|state| state.trim() != "Awake"))
}

pub(super) fn is_locked(connection: &mut Connection) -> Result<bool, DeviceError> {
    let policy = connection.ask("dumpsys window policy")?;
    let keyguard = policy
        .split_once("KeyguardServiceDelegate")
        .unwrap_or_default()
        .1;
    Ok(between(keyguard, "showing=", "\n").is_some_and(|value| value.starts_with("true")))
}

/// Wakes the screen and swipes away a lock screen that has no code.
pub(crate) fn wake(connection: &mut Connection) -> Result<(), DeviceError> {
    type Test = fn(&mut Connection) -> Result<bool, DeviceError>;
    let wake_up = format!("input keyevent {KEYCODE_WAKEUP}");
    let hindrances: [(Test, &str, &str); 2] = [
        (is_asleep, &wake_up, "is asleep; press its power button"),
        (is_locked, "wm dismiss-keyguard", "is locked; unlock it"),
    ];
    for (hinders, remedy, trouble) in hindrances {
        if hinders(connection)? {
            connection.run(remedy)?;
            if !connection.poll(WAKE_LIMIT, |connection| Ok(!hinders(connection)?))? {
                let serial = connection.serial();
                return Err(DeviceError::NotSent(format!(
                    "{serial} {trouble} and run again"
                )));
            }
        }
    }
    Ok(())
}

/// Whether a window that is kept out of captures is showing.
pub(super) fn shows_secure_window(connection: &mut Connection) -> Result<bool, DeviceError> {
    let windows = connection.ask("dumpsys window windows")?;
    Ok(windows.split("Window #").any(is_showing_and_secure))
}

/// Flags are names from Android 9 on, and one hexadecimal number before.
fn is_showing_and_secure(window: &str) -> bool {
    let flags = between(window, " fl=", "\n").unwrap_or_default();
    let mut flags = flags
        .split([' ', '}'])
        .take_while(|word| !word.contains('='));
    let secure = |flag: &str| match flag.strip_prefix('#') {
        Some(hex) => u32::from_str_radix(hex, 16).is_ok_and(|bits| bits & FLAG_SECURE != 0),
        None => flag.trim() == "SECURE",
    };
    window.contains("mHasSurface=true") && flags.any(secure)
}

/// Refuses what is neither a package nor `package/activity`.
pub(super) fn check_app_name(app: &str) -> Result<(), DeviceError> {
    let is_name = |name: &str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "._$".contains(c))
    };
    if app.splitn(2, '/').all(is_name) {
        return Ok(());
    }
    Err(DeviceError::Unsupported(format!(
        "{app:?} is not an Android app; give a package such as com.example.notes, or package/activity"
    )))
}

/// Stops `app` and starts it again, returning once it has drawn.
/// `display` is empty, or the option of `am start` that names a display.
pub(crate) fn launch(
    connection: &mut Connection,
    display: &str,
    app: &str,
) -> Result<(), DeviceError> {
    check_app_name(app)?;
    let activity = if app.contains('/') {
        app.to_owned()
    } else {
        let found = connection.ask(&format!(
            "cmd package resolve-activity --brief -a android.intent.action.MAIN \
             -c android.intent.category.LAUNCHER {}",
            words([app])?
        ))?;
        let activity = found
            .lines()
            .map(str::trim)
            .find(|line| line.starts_with(&format!("{app}/")));
        activity.map(str::to_owned).ok_or_else(|| {
            DeviceError::NotSent(format!(
                "{app} is not installed on {}, or has no single launcher icon; install it, or give package/activity",
                connection.serial()
            ))
        })?
    };
    let reply = connection.run(&format!(
        "am start -W -S{display} -n {}",
        words([&*activity])?
    ))?;
    let output = reply.text();
    if !reply.succeeded || output.lines().any(|line| line.starts_with("Error")) {
        return Err(DeviceError::NotSent(format!(
            "cannot start {activity} ({}); check the script's app",
            complaint(&output)
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secure_flags_are_read_in_both_spellings() {
        let secure = |flags, surface| {
            is_showing_and_secure(&format!("ty=1 fl={flags}\n mHasSurface={surface}"))
        };
        assert!(secure("LAYOUT_IN_SCREEN SECURE SPLIT_TOUCH", true));
        assert!(secure("#81812100 pfl=0x20000}", true));
        assert!(!secure("#81810100 pfl=0x2000}", true));
        assert!(!secure("SECURE", false));
    }
}
