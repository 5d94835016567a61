//! Hosts the stand-in phone for the end-to-end benchmark, behind a private copy of the real adb server.
//!
//! `stand_in URL WIDTHxHEIGHT@SCALE` shows the page, prints the server's port and the phone's
//! serial, and stays until its stdin closes. Each line there pulls the cable for two seconds.

#[path = "../tests/phone/mod.rs"]
mod phone;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, bail};
use phone::{AdbServer, StandIn, State};
use reenact::device::chrome::PhoneScreen;
use reenact::geometry::BASE_DENSITY;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [url, screen] = &arguments[..] else {
        bail!("this is a part of the end-to-end benchmark; run benches/run");
    };
    let screen: PhoneScreen = screen.parse().map_err(Error::msg)?;
    let mut state = State::android(15);
    state.panel = [screen.width, screen.height].map(|dp| (dp as f32 * screen.scale) as u32);
    state.density = (screen.scale * BASE_DENSITY) as u32;
    let phone = StandIn::attach(state, Arc::new(AdbServer::start()));
    phone.show(url);
    println!("{} {}", phone.server.port, phone.serial);
    for _ in std::io::stdin().lines() {
        phone.unplug_for(Duration::from_secs(2));
    }
    Ok(())
}
