//! The suite on a real phone or emulator, whose browser is the witness. `scripts/device-check`
//! runs the ignored tests; the last test runs the same steps on the stand-in.

use std::process::{Command, Stdio};

use reenact::device::Device;
use reenact::device::adb::{Options, Phone, Route};

use crate::phone::{StandIn, press_enter, run, wait_until_recording};
use crate::recognise::{distance, recognise};
use crate::suite::{Limits, arrived, conform, gestures_conform};
use crate::support::site::Site;
use crate::support::{PROBE, play};
use crate::witness::{Page, Seen, Witness};

/// Makes one adb client command for the device under test.
type Adb<'a> = &'a dyn Fn(&[&str]) -> String;

fn real_adb(args: &[&str]) -> String {
    let (code, output, errors) = run(Command::new("adb").args(args));
    assert_eq!(code, 0, "adb {args:?}: {errors}");
    output
}

/// The probe page, open in the device's browser for as long as this lives.
struct Opened {
    site: Site,
    port: String,
}

impl Opened {
    fn in_the_browser() -> Self {
        // A keyboard would cover the page and move it.
        let site = Site::serve(&PROBE.replace("<textarea>", r#"<textarea inputmode="none">"#));
        let url = site.url("");
        let port = format!("tcp:{}", url::Url::parse(&url).unwrap().port().unwrap());
        real_adb(&["reverse", &port, &port]);
        let browser = std::env::var("REENACT_TEST_BROWSER").unwrap_or_default();
        real_adb(&[
            "shell",
            &format!("am start -W -a android.intent.action.VIEW -d '{url}' {browser}"),
        ]);
        Self { site, port }
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        let _ = Command::new("adb")
            .args(["reverse", "--remove", &self.port])
            .status();
    }
}

/// Finds where the page lies below the browser's bars, with a tap that the product has no part in.
fn calibrated<'a>(site: &'a Site, phone: &mut Phone, adb: Adb) -> Page<'a> {
    let screen = phone.screen().unwrap();
    let mut page = Page::whole_screen(site, screen.px_per_dp());
    let (before, middle) = (page.touches().len(), [screen.width / 2, screen.height / 2]);
    adb(&["shell", &format!("input tap {} {}", middle[0], middle[1])]);
    let seen = arrived(&page, before, 1)[0][0].point;
    page.origin = [0, 1].map(|axis| middle[axis] as f32 - seen[axis]);
    page
}

#[test]
#[ignore = "needs a device; run scripts/device-check"]
fn device_conforms_on_every_route_that_opens() {
    let api = real_adb(&["shell", "getprop ro.build.version.sdk"])
        .trim()
        .parse()
        .unwrap();
    let open = |route| {
        Phone::open(&Options {
            inject: Some(route),
            ..Options::default()
        })
    };
    let has_scrcpy = open(Route::Scrcpy).is_ok();
    let mut played = Vec::new();
    for route in Route::ALL {
        let Ok(mut phone) = open(route).inspect_err(|reason| println!("{reason}")) else {
            continue;
        };
        let opened = Opened::in_the_browser();
        let page = calibrated(&opened.site, &mut phone, &real_adb);
        let mut limits = Limits::android(route, api, has_scrcpy);
        // Whether Android 10 and 11 have `motionevent` differs from build to build.
        let usage = real_adb(&["shell", "input 2>&1; true"]);
        if route == Route::Input && api < 31 {
            limits.gestures = Limits::android(
                route,
                if usage.contains("motionevent") {
                    30
                } else {
                    28
                },
                false,
            )
            .gestures;
        }
        conform(&mut phone, &page, &limits);
        println!("{route}: conforms");
        played.push(route);
    }
    assert!(played.contains(&Route::Input), "played {played:?}");
    assert!(
        api < 31 || played.contains(&Route::Uinput),
        "played {played:?}"
    );
    assert!(
        api > 28 || played.contains(&Route::Evdev),
        "played {played:?}"
    );
}

/// A finger for the recording: on an emulator its own touchscreen, else a route that shows dots.
fn touch_like_a_user(phone: &mut Phone, [x, y]: [u32; 2], hold_ms: u64) {
    let screen = phone.screen().unwrap();
    if phone.describe().name.starts_with("emulator-") {
        let [x, y] = [x * screen.width, y * screen.height].map(|n| (n / 100).to_string());
        real_adb(&["emu", "event", "mouse", &x, &y, "0", "1"]);
        std::thread::sleep(std::time::Duration::from_millis(hold_ms));
        real_adb(&["emu", "event", "mouse", &x, &y, "0", "0"]);
    } else {
        let route = phone.describe().route;
        assert!(
            route == "uinput" || route == "evdev",
            "touches through {route} leave no trace to record"
        );
        let kind = if hold_ms < 500 { "tap" } else { "long_press" };
        play(phone, &format!("{kind}: [{x}%, {y}%]"));
    }
}

#[test]
#[ignore = "needs a device; run scripts/device-check"]
fn device_records_converts_and_replays() {
    let mut phone = Phone::open(&Options::default()).unwrap();
    let opened = Opened::in_the_browser();
    let page = calibrated(&opened.site, &mut phone, &real_adb);
    let folder = tempfile::tempdir().unwrap();
    let reenact = |args: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
        command.args(args).current_dir(folder.path());
        command.env_remove("REENACT_DEVICE");
        command
    };
    let show_taps = || real_adb(&["shell", "settings get system show_touches"]);
    let (setting, before) = (show_taps(), page.touches().len());

    let mut recorder = reenact(&["record"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let messages = wait_until_recording(&mut recorder);
    for (place, hold_ms) in [([30, 40], 60), ([70, 55], 1000), ([50, 70], 60)] {
        std::thread::sleep(std::time::Duration::from_secs(1));
        touch_like_a_user(&mut phone, place, hold_ms);
    }
    press_enter(&mut recorder, messages);
    assert_eq!(show_taps(), setting);
    let recorded = arrived(&page, before, 3);

    let before = page.touches().len();
    let (code, output, errors) = run(&mut reenact(&["replay", "recording.replay.yaml"]));
    assert_eq!(code, 0, "{output}{errors}");
    let replayed = arrived(&page, before, 3);
    let meaning = |contact: &Vec<Seen>| recognise(std::slice::from_ref(contact), page.scale, 500.0);
    assert_eq!(
        replayed.iter().map(meaning).collect::<Vec<_>>(),
        recorded.iter().map(meaning).collect::<Vec<_>>()
    );
    for (again, first) in replayed.iter().zip(&recorded) {
        assert!(
            distance(again[0].point, first[0].point) <= 2.0 * page.scale,
            "{again:?} for {first:?}"
        );
    }
}

#[test]
fn a_browser_on_the_stand_in_sees_the_same_gestures() {
    let (stand_in, site) = (StandIn::android(12), Site::serve(PROBE));
    stand_in.state().panel = [525, 1050];
    stand_in.state().density = 240;
    stand_in.show(&site.url(""));
    let mut phone = stand_in.open(Route::Uinput);
    let page = calibrated(&site, &mut phone, &|args| stand_in.server.adb(args));
    gestures_conform(&mut phone, &page, &Limits::default());
}
