//! A benchmark, not a test: what one step of looking and acting costs beyond the phone's own work.
//!
//!     scripts/test --test android_overhead -- --ignored --nocapture

mod phone;
mod support;

use std::time::{Duration, Instant};

use phone::StandIn;
use reenact::device::adb::Route;
use reenact::device::{Action, Device};

const STEPS: usize = 60;

#[test]
#[ignore = "prints timings"]
fn look_and_act() {
    println!("| Android | Route | Look | Act | Step, median | Step, 90th percentile |");
    let (evdev, scrcpy, uinput) = (Route::Evdev, Route::Scrcpy, Route::Uinput);
    for (release, route) in [
        (9, evdev),
        (11, scrcpy),
        (12, uinput),
        (15, uinput),
        (16, uinput),
        (12, Route::Input),
    ] {
        let stand_in = StandIn::android(release);
        stand_in.state().panel = [1080, 2400];
        let mut phone = stand_in.open(route);
        let steps: Vec<[Duration; 2]> = (0..STEPS)
            .map(|_| step(&stand_in, &mut phone, route))
            .collect();
        let percentile = |part: &dyn Fn(&[Duration; 2]) -> Duration, percent: usize| {
            let mut times: Vec<Duration> = steps.iter().map(part).collect();
            times.sort();
            format!(
                "{:.1} ms",
                times[STEPS * percent / 100].as_secs_f64() * 1000.0
            )
        };
        let whole = |step: &[Duration; 2]| step[0] + step[1];
        let [look, act] = [0, 1].map(|index| percentile(&|step| step[index], 50));
        let (median, slow) = (percentile(&whole, 50), percentile(&whole, 90));
        println!("| {release} | {route} | {look} | {act} | {median} | {slow} |");
    }
}

/// The time to look, less the stand-in's making of the picture; and to read the screen's shape,
/// compile a tap and play it, less the time that the finger is down.
fn step(stand_in: &StandIn, phone: &mut dyn Device, route: Route) -> [Duration; 2] {
    stand_in.state().capture_time = Duration::ZERO;
    let start = Instant::now();
    phone.look(start).unwrap();
    let look = start.elapsed() - stand_in.state().capture_time;

    let start = Instant::now();
    let tap = support::gesture(phone, "tap: [50%, 50%]");
    phone.perform(&tap).unwrap();
    let contact = match &tap {
        Action::Touch(plan) if route != Route::Input => plan.duration(),
        _ => Duration::ZERO,
    };
    [look, start.elapsed().saturating_sub(contact)]
}
