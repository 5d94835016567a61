//! What is in front on the device: waking and unlocking it, secure windows, the focus and the hierarchy.

use std::time::Duration;

use super::between;
use super::connection::{Connection, SCRATCH_FOLDER};
use super::keyboard::KEYCODE_WAKEUP;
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

/// The package and the activity of the focused window. `None` for a window with no app's name, such as a popup.
pub(super) fn focused(connection: &mut Connection) -> Result<Option<[String; 2]>, DeviceError> {
    let windows = connection.ask("dumpsys window")?;
    let title = between(&windows, "mCurrentFocus=Window{", "}")
        .and_then(|focus| focus.split(' ').next_back()?.split_once('/'));
    Ok(title.map(|names| <[&str; 2]>::from(names).map(str::to_owned)))
}

pub(super) fn shows_keyboard(connection: &mut Connection) -> Result<Option<bool>, DeviceError> {
    let dump = connection.ask("dumpsys input_method")?;
    Ok((dump.contains("mInputShown=")).then(|| dump.contains("mInputShown=true")))
}

/// The hierarchy's XML. `None` when the screen never comes to rest, so that there is no dump.
pub(super) fn dump_hierarchy(connection: &mut Connection) -> Result<Option<String>, DeviceError> {
    // A failed dump exits normally and leaves an old file alone, so each has its own name.
    let file = format!("{SCRATCH_FOLDER}/reenact-{:08x}.xml", fastrand::u32(..));
    let dump = connection.ask(&format!(
        "uiautomator dump {file}; cat {file}; rm -f {file}"
    ))?;
    Ok(dump.contains("</hierarchy>").then_some(dump))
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
