//! The adb server's device list, and the choice of one device from it.

/// One line of the adb server's device list.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Listed {
    /// What `--device` takes.
    pub serial: String,
    /// adb's word for its state; `device` means ready.
    pub state: String,
    /// Its model, when adb knows it.
    pub model: Option<String>,
}

impl Listed {
    pub(super) fn parse(line: &str) -> Option<Self> {
        const STATES: &str = "device offline unauthorized authorizing connecting recovery \
                              sideload bootloader rescue host unknown detached";
        // Wireless serials can hold spaces, so the state marks where the serial ends.
        let words: Vec<&str> = line.split_whitespace().collect();
        let denied = |at: usize| words[at..].starts_with(&["no", "permissions"]);
        let at = (1..words.len())
            .find(|&at| denied(at) || STATES.split(' ').any(|state| state == words[at]))?;
        let model = words.iter().find_map(|word| word.strip_prefix("model:"));
        let state = if denied(at) {
            "no permissions"
        } else {
            words[at]
        };
        Some(Self {
            serial: words[..at].join(" "),
            state: state.into(),
            model: model.map(|model| model.replace('_', " ")),
        })
    }

    /// Why the device cannot be used and what to do about it. `None` when it is ready.
    pub fn trouble(&self) -> Option<String> {
        Some(match self.state.as_str() {
            "device" => return None,
            "unauthorized" | "authorizing" => {
                "is not authorised; unlock it and accept the \"Allow USB debugging?\" prompt".into()
            }
            "no permissions" => {
                "may not be opened by this user; add a udev rule for it, or join the plugdev group"
                    .into()
            }
            "offline" | "connecting" => {
                "is offline; plug it in again, or run `adb reconnect`".into()
            }
            state => format!("is in {state} mode; start Android on it"),
        })
    }
}

/// The device named `wanted`, else the only one that is ready. The error is a whole message.
pub(super) fn choose<'a>(
    devices: &'a [Listed],
    wanted: Option<&str>,
) -> Result<&'a Listed, String> {
    let serials = |devices: &[&Listed]| {
        let serials: Vec<&str> = devices.iter().map(|device| &*device.serial).collect();
        serials.join(", ")
    };
    let all: Vec<&Listed> = devices.iter().collect();
    let mut ready = all.clone();
    ready.retain(|device| device.trouble().is_none());
    let chosen = match (wanted, &all[..], &ready[..]) {
        (_, [], _) => {
            return Err(
                "no Android device is attached; plug one in with USB debugging turned on, \
                        or start an emulator"
                    .into(),
            );
        }
        (Some(serial), ..) => all.iter().find(|d| d.serial == serial).ok_or_else(|| {
            format!(
                "no device has the serial `{serial}`; choose from {}",
                serials(&all)
            )
        })?,
        (None, _, [only]) | (None, [only, ..], []) => only,
        (None, ..) => {
            let serials = serials(&ready);
            return Err(format!(
                "several devices are attached ({serials}); choose one with --device SERIAL"
            ));
        }
    };
    match chosen.trouble() {
        Some(trouble) => Err(format!("{} {trouble}", chosen.serial)),
        None => Ok(chosen),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_keeps_odd_serials_and_states() {
        let devices: Vec<Listed> = [
            "adb-R5-x (2)._adb-tls-connect._tcp device product:a model:Pixel_8 device:b",
            "0123                   no permissions (user in plugdev group); see [x] usb:1-4",
        ]
        .into_iter()
        .filter_map(Listed::parse)
        .collect();
        assert_eq!(devices[0].serial, "adb-R5-x (2)._adb-tls-connect._tcp");
        assert_eq!(devices[0].model.as_deref(), Some("Pixel 8"));
        assert_eq!(devices[1].state, "no permissions");
        assert_eq!(choose(&devices, None), Ok(&devices[0]));
        assert!(choose(&devices, Some("0123")).unwrap_err().contains("udev"));
    }
}
