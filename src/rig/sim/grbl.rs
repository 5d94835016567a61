//! A stand-in for GRBL 1.1: its receive buffer, planner, real-time commands, errors and alarms.

use std::collections::VecDeque;

use super::Mishap;
use super::machine::{Board, TICK};

const RECEIVE_BUFFER: usize = 128;
const PLANNER_BLOCKS: usize = 15;
/// For each axis, in mm a minute and in mm a second squared.
const RATES: [f64; 3] = [18000.0, 18000.0, 3000.0];
const ACCELERATIONS: [f64; 3] = [2000.0, 2000.0, 800.0];
const JUNCTION_DEVIATION: f64 = 0.01;
/// Where homing puts the machine's coordinates, and a work offset that an earlier job left behind.
const HOMED: [f64; 3] = [-299.0, -217.0, -1.0];
const WORK_OFFSET: [f64; 3] = [12.0, -7.0, -4.0];
const HOMING_TICKS: u32 = 200;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Ready,
    Hold,
    Alarm,
    /// After a limit switch: only a reset is heard.
    Critical,
}

struct Block {
    way: [f64; 3],
    left: f64,
    top: f64,
    acceleration: f64,
    entry: f64,
}

pub struct Grbl {
    /// With switches it starts locked, and reports work coordinates.
    homing: bool,
    state: State,
    received: VecDeque<u8>,
    blocks: VecDeque<Block>,
    /// Ticks to wait, once at rest, before the `ok` of a dwell or of homing.
    dwell: Option<u32>,
    speed: f64,
    /// From home: where it is, and where the last block ends.
    at: [f64; 3],
    planned: [f64; 3],
    /// The machine's coordinates of home.
    zero: [f64; 3],
    feed: Option<f64>,
    relative: bool,
    reports: u32,
    hung: bool,
    said: String,
    abuses: Vec<String>,
}

impl Grbl {
    pub fn new(homing: bool) -> Self {
        Self {
            homing,
            state: if homing { State::Alarm } else { State::Ready },
            received: VecDeque::new(),
            blocks: VecDeque::new(),
            dwell: None,
            speed: 0.0,
            at: [0.0; 3],
            planned: [0.0; 3],
            zero: [0.0; 3],
            feed: None,
            relative: false,
            reports: 0,
            hung: false,
            said: String::new(),
            abuses: Vec::new(),
        }
    }

    fn say(&mut self, line: &str) {
        self.said += line;
        self.said += "\r\n";
    }

    fn flush(&mut self) {
        self.received.clear();
        self.blocks.clear();
        (self.speed, self.planned, self.dwell) = (0.0, self.at, None);
    }

    fn reset(&mut self) {
        if self.speed > 0.0 {
            self.say("ALARM:3");
            self.state = State::Alarm;
        }
        self.flush();
        (self.feed, self.relative, self.reports, self.hung) = (None, false, 0, false);
        self.say("\r\nGrbl 1.1h ['$' for help]");
        self.state = match self.state {
            State::Ready | State::Hold => State::Ready,
            State::Alarm | State::Critical => {
                self.say("[MSG:'$H'|'$X' to unlock]");
                State::Alarm
            }
        };
    }

    fn report(&mut self) {
        let state = match self.state {
            State::Critical => return,
            State::Alarm => "Alarm",
            State::Hold if self.speed > 0.0 => "Hold:1",
            State::Hold => "Hold:0",
            State::Ready if self.blocks.is_empty() => "Idle",
            State::Ready => "Run",
        };
        let list = |values: [f64; 3]| values.map(|value| format!("{value:.3}")).join(",");
        let (name, offset) = if self.homing {
            ("WPos", WORK_OFFSET)
        } else {
            ("MPos", [0.0; 3])
        };
        let position = list([0, 1, 2].map(|axis| self.at[axis] + self.zero[axis] - offset[axis]));
        let now_and_then = self
            .reports
            .is_multiple_of(10)
            .then(|| format!("|WCO:{}", list(WORK_OFFSET)));
        self.reports += 1;
        let speed = self.speed * 60.0;
        self.say(&format!(
            "<{state}|{name}:{position}|FS:{speed:.0},0{}>",
            now_and_then.unwrap_or_default()
        ));
    }

    /// `Ok(false)` when the `ok` comes later.
    fn execute(&mut self, line: &str) -> Result<bool, u8> {
        match line {
            "" => {}
            "$$" => {
                self.say(&format!(
                    "$10={}\r\n$13=0\r\n$22={}",
                    u8::from(!self.homing),
                    u8::from(self.homing)
                ));
                for axis in 0..3 {
                    self.say(&format!(
                        "$11{axis}={:.3}\r\n$12{axis}={:.3}",
                        RATES[axis], ACCELERATIONS[axis]
                    ));
                }
            }
            "$H" if !self.homing => return Err(5),
            "$H" => {
                (self.at, self.planned, self.zero) = ([0.0; 3], [0.0; 3], HOMED);
                (self.state, self.dwell) = (State::Ready, Some(HOMING_TICKS));
            }
            "$X" if self.state == State::Alarm => {
                self.say("[MSG:Caution: Unlocked]");
                self.state = State::Ready;
            }
            "$X" => {}
            _ if line.starts_with('$') => return Err(3),
            _ if self.state == State::Alarm => return Err(9),
            _ => self.interpret(line)?,
        }
        Ok(self.dwell.is_none())
    }

    fn interpret(&mut self, line: &str) -> Result<(), u8> {
        let letters = line.chars().filter(char::is_ascii_alphabetic);
        let numbers = line.split(|c: char| c.is_ascii_alphabetic()).skip(1);
        let (mut codes, mut axes, mut pause) = (Vec::new(), [None; 3], None);
        for (letter, number) in letters.zip(numbers) {
            let value: f64 = number.parse().map_err(|_| 2)?;
            match letter {
                'G' if [0.0, 1.0, 4.0, 21.0, 53.0, 90.0, 91.0, 94.0].contains(&value) => {
                    codes.push(value as u8)
                }
                'X' | 'Y' | 'Z' => axes[letter as usize - 'X' as usize] = Some(value),
                'F' | 'P' if value < 0.0 => return Err(4),
                'F' => self.feed = Some(value / 60.0),
                'P' => pause = Some(value),
                _ => return Err(20),
            }
        }
        self.relative = (self.relative || codes.contains(&91)) && !codes.contains(&90);
        if codes.contains(&4) {
            self.dwell = Some((pause.ok_or(28)? / TICK) as u32);
        } else if axes.iter().any(Option::is_some) {
            let top = if codes.contains(&1) {
                self.feed.filter(|it| *it > 0.0).ok_or(22)?
            } else {
                f64::MAX
            };
            let target = [0, 1, 2].map(|axis| match axes[axis] {
                None => self.planned[axis],
                Some(value) if codes.contains(&53) => value - self.zero[axis],
                Some(value) if self.relative => self.planned[axis] + value,
                Some(value) => value + WORK_OFFSET[axis] - self.zero[axis],
            });
            self.plan(target, top);
        }
        Ok(())
    }

    fn plan(&mut self, target: [f64; 3], top: f64) {
        let step = [0, 1, 2].map(|axis| target[axis] - self.planned[axis]);
        let left = step.iter().map(|it| it * it).sum::<f64>().sqrt();
        if left < 0.005 {
            return;
        }
        let way = step.map(|it| it / left);
        let limit = |most: [f64; 3]| {
            (0..3)
                .map(|axis| most[axis] / way[axis].abs())
                .fold(f64::MAX, f64::min)
        };
        let (top, acceleration) = (top.min(limit(RATES) / 60.0), limit(ACCELERATIONS));
        let entry = self.blocks.back().map_or(0.0, |last| {
            let straight: f64 = (0..3).map(|axis| last.way[axis] * way[axis]).sum();
            let sine = (0.5 + 0.5 * straight).clamp(0.0, 0.999_999).sqrt();
            (acceleration * JUNCTION_DEVIATION * sine / (1.0 - sine))
                .sqrt()
                .min(top)
                .min(last.top)
        });
        self.blocks.push_back(Block {
            way,
            left,
            top,
            acceleration,
            entry,
        });
        self.planned = target;
    }

    fn advance(&mut self) {
        let stoppable =
            |exit: f64, block: &Block| (exit * exit + 2.0 * block.acceleration * block.left).sqrt();
        let later = self.blocks.iter().skip(1).rev();
        let exit = later.fold(0.0, |exit, block| stoppable(exit, block).min(block.entry));
        let Some(block) = self.blocks.front() else {
            self.speed = 0.0;
            return;
        };
        let change = block.acceleration * TICK;
        self.speed = match self.state {
            State::Hold => (self.speed - change).max(0.0),
            _ => (self.speed + change).min(block.top),
        }
        .min(stoppable(exit, block));
        let mut distance = self.speed * TICK;
        while let Some(block) = self.blocks.front_mut().filter(|_| distance > 0.0) {
            let part = distance.min(block.left);
            (0..3).for_each(|axis| self.at[axis] += block.way[axis] * part);
            (block.left, distance) = (block.left - part, distance - part);
            self.blocks.pop_front_if(|block| block.left <= 0.0);
        }
    }
}

impl Board for Grbl {
    fn receive(&mut self, byte: u8) {
        match byte {
            0x18 => self.reset(),
            _ if self.hung => {}
            b'?' => self.report(),
            b'!' if self.state == State::Ready => self.state = State::Hold,
            b'~' if self.state == State::Hold => self.state = State::Ready,
            b'!' | b'~' => {}
            _ if self.received.len() < RECEIVE_BUFFER => self.received.push_back(byte),
            _ => self.abuses.push("the receive buffer overran".to_owned()),
        }
    }

    fn tick(&mut self) -> bool {
        if self.hung || self.state == State::Critical {
            return false;
        }
        self.advance();
        match self.dwell {
            _ if self.state == State::Hold => return self.speed > 0.0,
            Some(_) if !self.blocks.is_empty() => {}
            Some(0) => {
                self.dwell = None;
                self.say("ok");
            }
            Some(ticks) => self.dwell = Some(ticks - 1),
            None => {
                let end = self.received.iter().position(|byte| b"\r\n".contains(byte));
                if let Some(end) = end.filter(|_| self.blocks.len() < PLANNER_BLOCKS) {
                    let line: String = self
                        .received
                        .drain(..=end)
                        .filter(|it| *it > b' ')
                        .map(char::from)
                        .collect();
                    match self.execute(&line.to_uppercase()) {
                        Ok(true) => self.say("ok"),
                        Ok(false) => {}
                        Err(code) => self.say(&format!("error:{code}")),
                    }
                }
            }
        }
        self.speed > 0.0
            || self.dwell.is_some()
            || !self.blocks.is_empty()
            || !self.received.is_empty()
    }

    fn position(&self) -> [f64; 3] {
        [self.at[0], self.at[1], -self.at[2]]
    }

    fn suffer(&mut self, mishap: Mishap) {
        self.flush();
        if mishap == Mishap::Alarm {
            self.state = State::Critical;
            self.say("ALARM:1\r\n[MSG:Reset to continue]");
        } else {
            self.hung = true;
        }
    }

    fn output(&mut self) -> (&mut String, &mut Vec<String>) {
        (&mut self.said, &mut self.abuses)
    }
}
