//! The Android target, through the real adb server, against the stand-in phone.

mod phone;
mod support;

use std::sync::Arc;
use std::time::{Duration, Instant};

use phone::{AdbServer, Lock, StandIn, State, UinputKind};
use reenact::device::adb::{Options, Phone, Route};
use reenact::device::{Action, Device, DeviceError, Key};
use reenact::geometry::Rotation;
use support::{gesture, play};

const SLOW_SWIPE: &str = "swipe: {from: [50%, 80%], to: [50%, 20%], duration: 600ms}";

fn stand_in(release: u32, change: impl FnOnce(&mut State)) -> StandIn {
    let mut state = State::android(release);
    change(&mut state);
    StandIn::attach(state, Arc::new(AdbServer::start()))
}

fn refusal(options: &Options) -> String {
    Phone::open(options).err().expect("it opened").to_string()
}

/// Taps a quarter across and three quarters down, and asserts that the app got just that.
#[track_caller]
fn assert_tap_lands(stand_in: &StandIn, phone: &mut Phone, size: [u32; 2]) {
    stand_in.state().touches.clear();
    play(phone, "tap: [25%, 75%]");
    stand_in.wait_until("the tap has arrived", |state| state.touches.len() >= 2);
    let touches = stand_in.state().touches.clone();
    assert_eq!(
        touches.iter().map(|touch| touch.phase).collect::<Vec<_>>(),
        ["down", "up"]
    );
    let [x, y] = touches[0].point;
    let error = (x - size[0] as f32 * 0.25).hypot(y - size[1] as f32 * 0.75);
    assert!(error <= 1.0, "{touches:?} on {size:?}");
}

#[test]
fn each_release_gets_its_best_route_and_falls_back() {
    let route = |options: Options| Phone::open(&options).unwrap().describe().route;
    for (release, without_scrcpy, with_scrcpy) in [
        (9, "evdev", "evdev"),
        (11, "input", "scrcpy"),
        (12, "uinput", "uinput"),
    ] {
        let stand_in = StandIn::android(release);
        assert_eq!(route(stand_in.options()), without_scrcpy);
        assert_eq!(route(stand_in.options_with_scrcpy()), with_scrcpy);
        stand_in.wait_until("nothing is left on the phone", |state| {
            state.files.is_empty() && state.virtual_screens.is_empty()
        });
    }
    let denied = stand_in(16, |state| state.uinput_denied = true);
    assert_eq!(route(denied.options_with_scrcpy()), "scrcpy");
    assert_eq!(route(denied.options()), "input");
}

#[test]
fn a_forced_route_that_cannot_work_says_why() {
    let stand_in = StandIn::android(11);
    let forced = |route, scrcpy_server| {
        refusal(&Options {
            inject: Some(route),
            scrcpy_server,
            ..stand_in.options()
        })
    };
    assert!(forced(Route::Uinput, None).contains("needs Android 12"));
    assert!(forced(Route::Evdev, None).contains("Permission denied"));
    let old = forced(Route::Scrcpy, Some(stand_in.scrcpy_server("1.25")));
    assert!(
        old.contains("scrcpy 1.25 is not a known version; install 3.0.2 to 4.1"),
        "{old}"
    );
    assert!(
        refusal(&self::stand_in(9, |state| state.api = 23).options())
            .contains("older than Android 7")
    );
}

#[test]
fn touches_follow_rotation_and_overrides_and_the_lock_is_put_back() {
    for (release, route) in [(9, Route::Evdev), (12, Route::Uinput)] {
        // The override has another shape than the panel, so it is shown between bars.
        let stand_in = stand_in(release, |state| {
            (state.size_override, state.density_override) = (Some([600, 900]), Some(240));
            state.wide_processes = false;
        });
        let mut phone = stand_in.open(route);
        for quarters in [1, 2, 3, 0, 1] {
            let rotation = Rotation::from_quarters(quarters);
            phone.perform(&Action::Rotate(rotation)).unwrap();
            let size = if rotation.is_sideways() {
                [900, 600]
            } else {
                [600, 900]
            };
            let screen = phone.screen().unwrap();
            assert_eq!(
                (
                    [screen.width, screen.height],
                    screen.density,
                    screen.rotation
                ),
                (size, 240.0, rotation)
            );
            assert_tap_lands(&stand_in, &mut phone, size);
        }
        drop(phone);
        assert_eq!(
            stand_in.state().setting("system accelerometer_rotation"),
            Some("1")
        );
    }
}

#[test]
fn an_app_that_will_not_turn_is_named_and_a_locked_rotation_stays() {
    let stand_in = stand_in(12, |state| {
        state.lock_rotation("3");
        state.fixed_orientation = true;
    });
    let error = stand_in
        .open(Route::Input)
        .perform(&Action::Rotate(Rotation::R90))
        .unwrap_err();
    assert!(
        error.to_string().contains("fixes its orientation"),
        "{error}"
    );
    stand_in.state().fixed_orientation = false;
    assert_eq!(stand_in.state().rotation(), 3);
}

#[test]
fn a_device_that_lists_no_viewport_is_measured_by_the_window_manager() {
    let stand_in = stand_in(9, |state| {
        (state.hides_touchscreen, state.size_override) = (true, Some([540, 960]));
        state.lock_rotation("1");
    });
    let mut phone = Phone::open(&stand_in.options()).unwrap();
    assert_eq!(phone.describe().route, "input");
    assert_tap_lands(&stand_in, &mut phone, [960, 540]);
}

#[test]
fn every_revision_of_uinput_dates_a_hold_rightly_after_a_pause() {
    const PAUSE: Duration = Duration::from_secs(2);
    let check = |kind| {
        let stand_in = stand_in(15, |state| state.uinput = Some(kind));
        let mut phone = stand_in.open(Route::Uinput);
        let paused = Instant::now();
        std::thread::sleep(PAUSE);
        play(&mut phone, "long_press: [50%, 50%]");
        stand_in.wait_until("the press is over", |state| state.touches.len() == 2);
        let [down, up] = [0, 1].map(|index| stand_in.state().touches[index].stamp);
        // A stale cursor would date the press before the pause; stamps on reading would erase the hold.
        assert!(down > paused + PAUSE / 2, "{kind:?}");
        assert!((up - down).as_millis() >= 400, "{kind:?}");
    };
    std::thread::scope(|scope| {
        use UinputKind::*;
        for kind in [First, WithSync, Summing, StampsOnRead] {
            scope.spawn(move || check(kind));
        }
    });
}

#[test]
fn with_two_displays_touches_and_pictures_belong_to_the_chosen_one() {
    let stand_in = stand_in(15, |state| state.external = Some([1280, 720]));
    for (display, size, colour) in [
        (0, [1080, 2400], [200, 220, 240]),
        (2, [1280, 720], [10, 200, 10]),
    ] {
        for (options, route) in [
            (stand_in.options(), "input"),
            (stand_in.options_with_scrcpy(), "scrcpy"),
        ] {
            let mut phone = Phone::open(&Options {
                display: Some(display),
                ..options
            })
            .unwrap();
            assert_eq!(phone.describe().route, route);
            assert_tap_lands(&stand_in, &mut phone, size);
            assert_eq!(stand_in.state().touches[0].display, display);
            let picture = phone.look(Instant::now()).unwrap().picture;
            assert_eq!(
                (picture.dimensions().into(), picture.get_pixel(5, 5).0),
                (size, colour)
            );
        }
    }
    let missing = refusal(&Options {
        display: Some(7),
        ..stand_in.options()
    });
    assert!(
        missing.ends_with("has no display 7; choose from 0, 2"),
        "{missing}"
    );
}

#[test]
fn a_phone_that_refuses_injection_gets_advice_or_uinput() {
    const ADVICE: &str = "USB debugging (Security settings)";
    let old = stand_in(11, |state| state.refuses_injection = true);
    assert!(refusal(&old.options_with_scrcpy()).contains(ADVICE));

    let new = stand_in(12, |state| state.refuses_injection = true);
    let mut phone = Phone::open(&new.options()).unwrap();
    assert_tap_lands(&new, &mut phone, [1080, 2400]);
    assert!(
        phone
            .check(&Action::Key(Key::Back))
            .unwrap_err()
            .to_string()
            .contains(ADVICE)
    );
}

#[test]
fn a_sleeping_phone_is_woken_and_one_with_a_code_is_refused() {
    let stand_in = stand_in(12, |state| (state.awake, state.lock) = (false, Lock::Swipe));
    let mut phone = stand_in.open(Route::Input);
    assert_eq!(stand_in.state().lock, Lock::Open);
    assert!(!phone.look(Instant::now()).unwrap().hidden);

    stand_in.state().awake = false;
    assert!(
        phone
            .look(Instant::now())
            .unwrap_err()
            .to_string()
            .contains("went to sleep")
    );
    stand_in.state().lock = Lock::Code;
    assert!(refusal(&stand_in.options()).ends_with("is locked; unlock it and run again"));
}

#[test]
fn a_secure_screen_is_hidden_and_a_black_theme_is_not() {
    for release in [9, 12] {
        let stand_in = stand_in(release, |state| {
            (state.panel, state.colour) = ([360, 800], [0; 3])
        });
        let hidden = || {
            stand_in
                .open(Route::Input)
                .look(Instant::now())
                .unwrap()
                .hidden
        };
        assert!(!hidden());
        stand_in.state().secure = true;
        assert!(hidden());
    }
}

#[test]
fn a_pulled_cable_is_maybe_sent_and_leaves_no_finger_down() {
    for (release, route) in [
        (9, Route::Evdev),
        (12, Route::Uinput),
        (15, Route::Uinput),
        (16, Route::Uinput),
        (12, Route::Input),
        (12, Route::Scrcpy),
    ] {
        let stand_in = stand_in(release, |state| state.pull_cable_at_touch = Some(5));
        let mut phone = stand_in.open(route);
        phone.perform(&Action::Rotate(Rotation::R180)).unwrap();
        let swipe = gesture(&mut phone, SLOW_SWIPE);
        let Err(DeviceError::MaybeSent(message)) = phone.perform(&swipe) else {
            panic!("{route} on {release} did not notice");
        };
        assert!(message.contains("check its cable"), "{message}");
        assert!(matches!(
            phone.perform(&swipe),
            Err(DeviceError::NotSent(_))
        ));
        // scrcpy's server ends without lifting, which nothing on this side can mend.
        stand_in.wait_until("the phone has tidied up", |state| {
            state.rotation() == 0 && (route == Route::Scrcpy || state.fingers_down() == 0)
        });
    }
}

#[test]
fn unicode_is_pasted_beside_any_route_and_the_clipboard_is_put_back() {
    let stand_in = stand_in(12, |state| state.clipboard = Some("mine".into()));
    let mut phone = Phone::open(&stand_in.options_with_scrcpy()).unwrap();
    for text in ["ключ\t", "plain ", "🔑"] {
        phone.perform(&Action::Text(text.into())).unwrap();
    }
    drop(phone);
    assert_eq!(stand_in.state().text, "ключ\tplain 🔑");
    assert_eq!(stand_in.state().clipboard.as_deref(), Some("mine"));
}

#[test]
fn keys_apps_and_screen_text() {
    let stand_in = stand_in(12, |state| state.text = "a < \"b\"".into());
    let mut phone = stand_in.open(Route::Input);
    for key in [Key::Back, Key::Home, Key::Recents, Key::Delete] {
        phone.perform(&Action::Key(key)).unwrap();
    }
    assert_eq!(stand_in.state().keys, [4, 3, 187, 67]);

    let mut launch = |app: &str| {
        phone
            .perform(&Action::Launch(app.into()))
            .map_err(|error| error.to_string())
    };
    assert_eq!(launch("com.example.shop"), Ok(()));
    assert!(
        launch("com.example.other")
            .unwrap_err()
            .contains("is not installed")
    );
    assert!(
        launch("com.example.shop/.Gone")
            .unwrap_err()
            .contains("does not exist")
    );
    for hostile in ["a;reboot", "$(id)", "-S", "a b", ""] {
        assert!(
            launch(hostile)
                .unwrap_err()
                .contains("is not an Android app"),
            "{hostile}"
        );
    }
    assert_eq!(stand_in.state().started, ["com.example.shop/.Main$Alias"]);

    assert_eq!(phone.text().unwrap().as_deref(), Some("a < \"b\"\nCart"));
    stand_in.state().secure = true;
    assert_eq!(phone.text().unwrap(), None);
    assert!(stand_in.state().files.is_empty());
}

#[test]
fn only_crashes_since_opening_count() {
    let lines = |log: &str| {
        log.lines()
            .map(|line| line.trim().to_owned())
            .collect::<Vec<_>>()
    };
    let earlier =
        lines("01-02 09:00:00.100  800  800 E AndroidRuntime: Process: com.example, PID: 800");
    let stand_in = stand_in(12, |state| state.log = earlier);
    let mut phone = stand_in.open(Route::Input);
    assert_eq!(phone.crashes(None).unwrap(), Some(Vec::new()));
    stand_in.state().log.extend(lines(
        "01-02 10:00:00.123  9975  9975 E AndroidRuntime: FATAL EXCEPTION: main
         01-02 10:00:00.123  9975  9975 E AndroidRuntime: Process: com.example:sync, PID: 9975
         01-02 10:00:00.123  7000  7000 E AndroidRuntime: Process: com.example.other, PID: 7000
         01-02 10:00:00.123  9975  9975 E AndroidRuntime: java.lang.IllegalStateException: boom
         01-02 10:00:00.123  9975  9975 E AndroidRuntime: at a.B.c(B.java:7)
         01-02 10:00:01.400 10011 10011 F DEBUG   : pid: 9980, tid: 9980, name: example  >>> com.example <<<
         01-02 10:00:01.400 10011 10011 F DEBUG   : signal 11 (SIGSEGV), code 1 (SEGV_MAPERR)
         01-02 10:00:09.000   610  7001 I am_anr  : [0,9990,com.example,952745542,Input dispatching timed out (a, b)]
         01-02 10:00:09.100   610  7001 I am_proc_died: [0,9980,com.example,0,2]
         01-02 10:00:09.200   610  7001 I am_proc_died: [0,9991,com.example,900,19]
         01-02 10:00:09.300   610  7001 I am_kill : [0,9992,com.example,0,stop com.example]
         01-02 10:00:09.400   610  7001 I am_proc_died: [0,9992,com.example,0,2]
         01-02 10:00:09.500   610  7001 I am_proc_died: [0,9993,com.example,0,2]",
    ));
    let crashes = phone.crashes(Some("com.example/.Main")).unwrap().unwrap();
    assert_eq!(
        crashes[0].trace,
        "java.lang.IllegalStateException: boom\nat a.B.c(B.java:7)"
    );
    assert_eq!(
        crashes
            .iter()
            .map(|crash| &crash.summary)
            .collect::<Vec<_>>(),
        [
            "com.example:sync crashed: java.lang.IllegalStateException: boom",
            "com.example crashed: signal 11 (SIGSEGV), code 1 (SEGV_MAPERR)",
            "com.example is not responding (ANR): Input dispatching timed out (a, b)",
            "com.example died in the foreground, with no exception",
        ]
    );
    assert_eq!(phone.crashes(None).unwrap().unwrap().len(), 5);
}
