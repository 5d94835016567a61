//! What the targets in `fuzz/` call. Each takes any bytes, and panics only on a fault of ours.

use crate::device::{adb, hierarchy};
use crate::explore::Dex;
use crate::geometry::{Rotation, Screen};
use crate::interop::{self, Glass};
use crate::script::Script;

/// A script that is accepted must come back the same from its own YAML.
pub fn script(bytes: &[u8]) {
    if let Ok(script) = Script::parse(&String::from_utf8_lossy(bytes)) {
        let yaml = script.to_yaml();
        let again = Script::parse(&yaml).unwrap_or_else(|error| panic!("{error}\n{yaml}"));
        assert_eq!(again.to_yaml(), yaml);
    }
}

/// A `getevent` log, a RERAN trace or V2S's actions must give a script that loads, or none.
pub fn import(bytes: &[u8]) {
    let glass = Glass {
        screen: interop::Size::new(1080, 1920),
        ..Glass::default()
    };
    if let Ok(imported) = interop::import(bytes, glass) {
        let yaml = imported.script.to_yaml();
        Script::parse(&yaml).unwrap_or_else(|error| panic!("{error}\n{yaml}"));
    }
}

/// An app's code.
pub fn dex(bytes: &[u8]) {
    Dex::parse(bytes);
}

/// What a phone, the adb server or Appium answers.
pub fn device(bytes: &[u8]) {
    let screen = Screen {
        width: 1080,
        height: 1920,
        density: 420.0,
        rotation: Rotation::R0,
    };
    adb::read_as_any_reply(bytes);
    hierarchy::parse(&String::from_utf8_lossy(bytes), &screen);
}

/// What a robot answers, and a rig file.
pub fn rig(bytes: &[u8]) {
    crate::rig::read_as_reply_and_file(&String::from_utf8_lossy(bytes));
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `fuzz/seeds/TARGET/` holds valid inputs, and as `found-*` each one that once made it panic.
    #[test]
    fn no_seed_or_finding_makes_its_target_panic() {
        let targets = [script, import, dex, device, rig];
        for (name, target) in ["script", "import", "dex", "device", "rig"]
            .iter()
            .zip(targets)
        {
            let files: Vec<_> = std::fs::read_dir(format!("fuzz/seeds/{name}"))
                .unwrap()
                .collect();
            assert!(!files.is_empty(), "{name} has no seeds");
            for path in files.into_iter().map(|file| file.unwrap().path()) {
                let bytes = std::fs::read(&path).unwrap();
                assert!(
                    std::panic::catch_unwind(|| target(&bytes)).is_ok(),
                    "{path:?}"
                );
            }
        }
    }
}
