//! `reenact serve` and `reenact worker`, as their users meet them.

mod access;
mod browser;
mod cluster;
mod devices;
mod faults;
#[path = "../phone/mod.rs"]
mod phone;
mod reports;
mod server;
mod stored;
#[path = "../support/mod.rs"]
mod support;
mod uploads;
