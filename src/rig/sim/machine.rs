//! The robot's body: it runs a firmware millisecond by millisecond, and its stylus touches the phone.

use std::io::{Read, Write};
use std::time::{Duration, Instant, SystemTime};

use serialport::{SerialPort, TTYPort};

use super::{Contact, GLASS, Mishap, Shared, TRAVEL, World};
use crate::touch::Phase;

/// The seconds of one step of the simulation.
pub const TICK: f64 = 0.001;
/// The ticks between a touchscreen's reports.
const REPORT: u64 = 8;
/// The play in the belts, the error of their scale, and how far the axes are from square.
const BACKLASH: f64 = 0.08;
const STRETCH: f64 = 1.003;
const SKEW: f64 = 0.003;
/// The mm by which the glass is lower for each mm along x.
const SLOPE: f64 = 0.001;
/// The mm that the stylus's spring gives before the glass takes the force.
const SPRING: f64 = 1.2;

/// A firmware and the motors that it drives.
pub trait Board {
    /// Takes a byte from the host.
    fn receive(&mut self, byte: u8);
    /// Lets one tick pass, and returns whether there is anything left to do.
    fn tick(&mut self) -> bool;
    /// X, y and depth, in mm from home.
    fn position(&self) -> [f64; 3];
    fn suffer(&mut self, mishap: Mishap);
    /// What it has said, and how the host has abused it, since this was last emptied.
    fn output(&mut self) -> (&mut String, &mut Vec<String>);
}

pub fn run(mut board: impl Board, mut port: TTYPort, shared: &Shared) {
    let (mut ticks, mut owed, mut last) = (0_u64, 0.0, Instant::now());
    let (mut belts, mut busy) = ([0.0_f64; 2], false);
    while shared.goes_on() {
        let _ = port.set_timeout(Duration::from_millis(if busy { 2 } else { 50 }));
        let mut bytes = [0; 1024];
        let count = port.read(&mut bytes).unwrap_or(0);
        let (now, wall, mut world) = (Instant::now(), SystemTime::now(), shared.world());
        owed += (now - std::mem::replace(&mut last, now)).as_secs_f64() * world.haste / TICK;
        if !busy {
            (ticks, owed) = (ticks + owed as u64, 1.0);
        }
        // A board never sleeps, so what came while this thread did is not taken to be late.
        bytes[..count].iter().for_each(|&byte| board.receive(byte));
        while owed >= 1.0 {
            (ticks, owed, busy) = (ticks + 1, owed - 1.0, board.tick());
            let [x, y, depth] = board.position();
            for (belt, motor) in belts.iter_mut().zip([x, y]) {
                *belt = belt.clamp(motor - BACKLASH / 2.0, motor + BACKLASH / 2.0);
            }
            world.log.stylus = [STRETCH * belts[0] + SKEW * belts[1], belts[1], depth];
            let happened = wall - Duration::from_secs_f64(owed * TICK / world.haste);
            if touch(&mut world, ticks, happened) {
                match world.mishap.take() {
                    Some(Mishap::Unplugged) => world.unplugged = true,
                    Some(mishap) => board.suffer(mishap),
                    None => {}
                }
            }
            let crashes =
                !(-1.0..TRAVEL[0] + 1.0).contains(&x) || !(-1.0..TRAVEL[1] + 1.0).contains(&y);
            if crashes || !(-3.0..=GLASS + SPRING).contains(&depth) {
                board
                    .output()
                    .1
                    .push(format!("driven to {x:.0}, {y:.0} at a depth of {depth:.0}"));
            }
        }
        let (said, abuses) = board.output();
        world.log.abuses.append(abuses);
        world.log.abuses.dedup();
        drop(world);
        let _ = port.write_all(std::mem::take(said).as_bytes());
    }
}

/// Reports the stylus to the phone, and returns whether it is on the glass.
fn touch(world: &mut World, ticks: u64, happened: SystemTime) -> bool {
    let [x, y, depth] = world.log.stylus;
    let place = world.pose.on_phone([x, y]);
    let on_screen = (0..2).all(|axis| (0.0..world.pose.screen[axis]).contains(&place[axis]));
    let down = on_screen && depth >= GLASS + SLOPE * (x - world.pose.phone[0]);
    let contacts = &mut world.log.contacts;
    let sample = (ticks as f64 * TICK, place);
    let phase = match (contacts.last_mut().filter(|contact| !contact.lifted), down) {
        (None, false) => return false,
        (None, true) => {
            contacts.push(Contact {
                path: vec![sample],
                lifted: false,
            });
            Phase::Down
        }
        (Some(contact), true) => {
            let moved = contact.path.last().is_some_and(|last| last.1 != place);
            if !(moved && ticks.is_multiple_of(REPORT)) {
                return true;
            }
            contact.path.push(sample);
            Phase::Move
        }
        (Some(contact), false) => {
            contact.path.push(sample);
            contact.lifted = true;
            Phase::Up
        }
    };
    if let Some(touches) = &world.touches {
        let _ = touches.send((phase, place, happened));
    }
    down
}
