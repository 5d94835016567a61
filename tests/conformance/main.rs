//! One suite for every target: each gesture arrives as that gesture, within a pixel, and text
//! arrives as that text; or the target refuses it by name before sending anything.

#[path = "../phone/mod.rs"]
mod phone;
#[path = "../support/mod.rs"]
mod support;

mod real;
mod recognise;
mod suite;
mod witness;

use phone::StandIn;
use reenact::device::adb::Route;
use reenact::device::chrome::{self, Browser};
use reenact::device::webdriver::Session;
use suite::{Limits, conform};
use support::PROBE;
use support::chromedriver::Chromedriver;
use support::site::Site;
use witness::Page;

/// Routes run side by side, since they mostly wait.
fn android(release: u32, routes: &[Route]) {
    std::thread::scope(|scope| {
        for &route in routes {
            scope.spawn(move || {
                let stand_in = StandIn::android(release);
                let limits = Limits::android(route, stand_in.state().api, route == Route::Scrcpy);
                conform(&mut stand_in.open(route), &stand_in, &limits);
            });
        }
    });
}

#[test]
fn android_9() {
    android(9, &[Route::Evdev, Route::Scrcpy, Route::Input]);
}

#[test]
fn android_11() {
    android(11, &[Route::Scrcpy, Route::Input]);
}

#[test]
fn android_12() {
    android(12, &[Route::Uinput, Route::Scrcpy, Route::Input]);
}

#[test]
fn android_15() {
    android(15, &[Route::Uinput, Route::Scrcpy, Route::Input]);
}

#[test]
fn android_16() {
    android(16, &[Route::Uinput, Route::Scrcpy, Route::Input]);
}

#[test]
fn chromium() {
    let site = Site::serve(PROBE);
    let options = chrome::Options {
        screen: Some("400x800@2".parse().unwrap()),
        ..chrome::Options::default()
    };
    let mut browser = Browser::open(&site.url(""), &options).unwrap();
    conform(
        &mut browser,
        &Page::whole_screen(&site, 2.0),
        &Limits::default(),
    );
}

#[test]
fn chromedriver() {
    let (driver, site) = (Chromedriver::start(), Site::serve(PROBE));
    let capabilities = Chromedriver::capabilities(400, 800, 2.0);
    let mut session = Session::open(&driver.url, capabilities, Some(&site.url(""))).unwrap();
    conform(
        &mut session,
        &Page::whole_screen(&site, 1.0),
        &Limits {
            paced_by_driver: true,
            ..Limits::default()
        },
    );
}
