//! What each release stored, in `testdata/stored/VERSION`, opens whole. Those files never change.
//! The intake's data is opened in `tests/intake`.

use std::fs;
use std::path::PathBuf;

use reenact::explore::Journal;
use reenact::rig::Config;
use reenact::script::Script;

fn releases() -> Vec<PathBuf> {
    let folders = fs::read_dir("testdata/stored").unwrap();
    let releases: Vec<_> = folders.map(|it| it.unwrap().path()).collect();
    assert!(!releases.is_empty());
    releases
}

#[test]
fn scripts_keep_every_step_and_frame() {
    for folder in releases() {
        for name in ["converted", "every_key"] {
            let path = folder.join(format!("{name}.replay.yaml"));
            let (script, text) = (
                Script::load(&path).unwrap(),
                fs::read_to_string(&path).unwrap(),
            );
            assert_eq!(
                script.steps.len(),
                text.matches("\n  - ").count(),
                "{path:?}"
            );
        }
        let script = Script::load(&folder.join("converted.replay.yaml")).unwrap();
        assert_eq!(script.steps[2].label.as_deref(), Some("Gift wrap"));
        let frames: Vec<_> = script.steps.iter().flat_map(|it| &it.before).collect();
        assert!(!frames.is_empty() && frames.iter().all(|it| it.load(&folder).is_ok()));
    }
}

#[test]
fn rig_files_keep_their_calibration() {
    for folder in releases() {
        let rig = Config::load(&folder.join("rig.toml")).unwrap();
        assert_eq!(
            (rig.calibration.residual_mm, rig.calibration.depth_mm),
            (0.06, 6.5)
        );
        assert_eq!(rig.calibration.corners_mm[2].y, 180.0);
    }
}

#[test]
fn journals_keep_every_action() {
    for folder in releases() {
        let lines = fs::read_to_string(folder.join("journal.jsonl"))
            .unwrap()
            .lines()
            .count();
        assert_eq!(Journal::read(&folder).unwrap().len(), lines - 1);
    }
}
