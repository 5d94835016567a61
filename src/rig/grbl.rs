//! Moves → G-code for GRBL 1.1, streamed by counting the characters in its receive buffer.
//!
//! Moves are in machine coordinates (`G53`), so no stored work offset can shift them.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use super::RigError;
use super::arm::{Abilities, Axis, Firmware, Move, Spot, Watch};
use super::link::{ANSWER, Link};
use crate::interrupt;

const RECEIVE_BUFFER: usize = 127;
const SOFT_RESET: &str = "\x18";
const FEED_HOLD: &str = "!";
/// A dwell is answered only when every move before it has ended.
const SYNC: &str = "G4P0.01";
const HOMING: Duration = Duration::from_secs(120);
/// How long the robot may take to slow down before it is reset on the move.
const BRAKING: Duration = Duration::from_secs(1);
/// The most that the stylus is lowered, in mm.
const REACH: f64 = 60.0;
const MM_PER_INCH: f64 = 25.4;

pub struct Grbl {
    link: Link,
    abilities: Abilities,
    /// The machine's coordinates of the home corner.
    origin: [f64; 3],
    /// Millimetres in a unit of its reports.
    unit: f64,
    /// Whether it has restarted by itself, and so forgotten where it is.
    restarted: bool,
}

/// A status report.
#[derive(Debug, PartialEq)]
pub(super) struct Status {
    state: String,
    /// `None` when it gives work coordinates without their offset.
    position: Option<[f64; 3]>,
}

pub(super) fn parse_status(line: &str) -> Option<Status> {
    let fields: Vec<&str> = line
        .strip_prefix('<')?
        .strip_suffix('>')?
        .split('|')
        .collect();
    let triple = |name: &str| {
        let numbers = fields.iter().find_map(|field| field.strip_prefix(name))?;
        let mut numbers = numbers
            .split(',')
            .map(|it| it.parse().ok().filter(|it: &f64| it.is_finite()));
        Some([numbers.next()??, numbers.next()??, numbers.next()??])
    };
    let from_work = || {
        let (work, offset) = (triple("WPos:")?, triple("WCO:")?);
        Some([0, 1, 2].map(|axis| work[axis] + offset[axis]))
    };
    Some(Status {
        state: fields[0].to_owned(),
        position: triple("MPos:").or_else(from_work),
    })
}

fn is_banner(line: &str) -> bool {
    line.contains("Grbl") && line.contains("for help")
}

impl Grbl {
    pub fn open(link: Link) -> Result<Self, RigError> {
        let unknown = Axis {
            speed: 1.0,
            acceleration: 1.0,
        };
        let mut grbl = Self {
            link,
            abilities: Abilities {
                across: unknown,
                down: unknown,
                reach: REACH,
            },
            origin: [0.0; 3],
            unit: 1.0,
            restarted: false,
        };
        // An Arduino restarts when its port is opened, and may greet for that and for the reset.
        let banner = grbl.reset()?;
        if banner.contains("Grbl 0.") {
            return Err(RigError::Refused(format!(
                "{banner}, which is older than 1.1"
            )));
        }
        let told = grbl.ask("$$", ANSWER)?;
        let settings: HashMap<u32, f64> = (told.iter())
            .filter_map(|line| {
                let (number, value) = line.strip_prefix('$')?.split_once('=')?;
                Some((number.parse().ok()?, value.parse().ok()?))
            })
            .collect();
        let setting = |number: u32| {
            let value = settings
                .get(&number)
                .copied()
                .filter(|it| (0.1..1e6).contains(it));
            value.ok_or_else(|| RigError::Refused(format!("nothing usable about ${number}")))
        };
        grbl.abilities.across = Axis {
            speed: setting(110)?.min(setting(111)?) / 60.0,
            acceleration: setting(120)?.min(setting(121)?),
        };
        grbl.abilities.down = Axis {
            speed: setting(112)? / 60.0,
            acceleration: setting(122)?,
        };
        if settings.get(&13) == Some(&1.0) {
            grbl.unit = MM_PER_INCH;
        }
        if settings.get(&22) == Some(&1.0) {
            // Only a reset ends a homing cycle.
            grbl.ask("$H", HOMING)
                .inspect_err(|_| drop(grbl.link.send(SOFT_RESET)))?;
        }
        let (state, origin) = grbl.position()?;
        if state != "Idle" {
            return Err(RigError::Alarm(format!(
                "the state {state} before its first move"
            )));
        }
        grbl.origin = origin;
        grbl.ask("G21G90G94", ANSWER)?;
        Ok(grbl)
    }

    fn reset(&mut self) -> Result<String, RigError> {
        self.link.send(SOFT_RESET)?;
        self.link.line_that(is_banner)
    }

    /// Sends one line, and returns what is said before its `ok`.
    fn ask(&mut self, line: &str, patience: Duration) -> Result<Vec<String>, RigError> {
        self.link.send(&format!("{line}\n"))?;
        let watch = || match patience == HOMING && interrupt::requested() {
            true => Err(RigError::Interrupted),
            false => Ok(()),
        };
        let (deadline, mut told) = (Instant::now() + patience, Vec::new());
        while Instant::now() < deadline + ANSWER {
            match self.link.line(deadline, &watch)? {
                answer if answer == "ok" => return Ok(told),
                answer => told.push(fault_free(answer)?),
            }
        }
        Err(RigError::Silent)
    }

    fn status(&mut self) -> Result<Status, RigError> {
        self.link.send("?")?;
        let line = self.link.line_that(|line| parse_status(line).is_some())?;
        parse_status(&line).ok_or(RigError::Silent)
    }

    /// Its state and its place. The offset of work coordinates comes in at least every 30th report.
    fn position(&mut self) -> Result<(String, [f64; 3]), RigError> {
        for _ in 0..31 {
            if let Status {
                state,
                position: Some(position),
            } = self.status()?
            {
                return Ok((state, position.map(|it| it * self.unit)));
            }
        }
        Err(RigError::Refused("no machine position".to_owned()))
    }

    fn code(&self, step: &Move) -> String {
        match *step {
            Move::Wait(seconds) => format!("G4P{seconds:.3}\n"),
            Move::To(Spot { at, depth }, speed) => {
                let [x, y, z] = [
                    self.origin[0] + at.x,
                    self.origin[1] + at.y,
                    self.origin[2] - depth,
                ];
                let feed = (60.0
                    * speed.min(self.abilities.across.speed.max(self.abilities.down.speed)))
                .ceil();
                format!("G53G1X{x:.3}Y{y:.3}Z{z:.3}F{feed}\n")
            }
        }
    }
}

fn fault_free(line: String) -> Result<String, RigError> {
    match line {
        _ if line.starts_with("error") => Err(RigError::Refused(line)),
        _ if line.starts_with("ALARM") => Err(RigError::Alarm(line)),
        _ => Ok(line),
    }
}

impl Firmware for Grbl {
    fn abilities(&self) -> Abilities {
        self.abilities
    }

    fn run(&mut self, mut from: Spot, moves: &[Move], watch: Watch<'_>) -> Result<(), RigError> {
        let (mut lines, mut seconds) = (VecDeque::new(), 0.0);
        for step in moves {
            seconds += self.abilities.time(from, step);
            lines.push_back(self.code(step));
            if let Move::To(to, _) = step {
                from = *to;
            }
        }
        lines.push_back(format!("{SYNC}\n"));
        let deadline = Instant::now() + Duration::from_secs_f64(seconds) + ANSWER;
        let mut unanswered: VecDeque<usize> = VecDeque::new();
        while !lines.is_empty() || !unanswered.is_empty() {
            let mut batch = String::new();
            while let Some(line) = lines.pop_front_if(|line| {
                unanswered.iter().sum::<usize>() + line.len() <= RECEIVE_BUFFER
            }) {
                unanswered.push_back(line.len());
                batch += &line;
            }
            self.link.send(&batch)?;
            let answer = fault_free(self.link.line(deadline, watch)?)?;
            if answer == "ok" {
                unanswered.pop_front();
            } else if is_banner(&answer) {
                self.restarted = true;
                return Err(RigError::Alarm("a restart".to_owned()));
            } else if Instant::now() > deadline + ANSWER {
                return Err(RigError::Silent);
            }
        }
        Ok(())
    }

    fn halt(&mut self, known_depth: f64) -> Result<(), RigError> {
        // A reset at rest keeps the position; on the move it loses steps. After an alarm, nothing
        // but a reset is answered.
        let deadline = Instant::now() + BRAKING;
        self.link.send(FEED_HOLD)?;
        loop {
            self.link.send("?")?;
            let soon = deadline.min(Instant::now() + BRAKING / 4);
            let mut lines = std::iter::from_fn(|| self.link.line(soon, &|| Ok(())).ok()).take(64);
            match lines.find_map(|line| parse_status(&line)) {
                Some(status)
                    if matches!(&*status.state, "Run" | "Hold:1") && Instant::now() < deadline =>
                {
                    std::thread::sleep(BRAKING / 50);
                }
                _ => break,
            }
        }
        self.reset()?;
        self.ask("$X", ANSWER)?;
        // The move is relative and upwards, so a wrong position cannot drive it into the glass.
        let rise = match self.restarted {
            true => known_depth,
            false => (self.origin[2] - self.position()?.1[2]).clamp(0.0, REACH),
        };
        self.ask(&format!("G21G91G0Z{rise:.3}"), ANSWER)?;
        let time = Duration::from_secs_f64(2.0 * self.abilities.down.time(rise));
        self.ask(SYNC, time + ANSWER).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_give_machine_coordinates_either_way() {
        let position = |line| parse_status(line).unwrap().position;
        assert_eq!(
            position("<Idle|MPos:-1.000,2.500,0.000|FS:0,0>"),
            Some([-1.0, 2.5, 0.0])
        );
        assert_eq!(
            position("<Hold:0|WPos:1.0,1.0,1.0|FS:0,0|WCO:4.0,6.0,-7.0>"),
            Some([5.0, 7.0, -6.0])
        );
        assert_eq!(position("<Run|WPos:1.0,1.0,1.0|FS:500,0>"), None);
        assert_eq!(parse_status("[MSG:Check Limits]"), None);
    }
}
