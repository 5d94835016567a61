//! A stand-in for an AxiDraw with EBB firmware 2.8: its one-deep queue, step rates and servo.

use std::collections::VecDeque;

use super::Mishap;
use super::machine::{Board, TICK};

/// A 20-tooth pulley on a 2 mm belt, and 3200 sixteenth steps to a turn.
const MM_PER_STEP: f64 = 20.0 * 2.0 / 3200.0;
const STEP_RATES: std::ops::RangeInclusive<f64> = 1.31..=25_000.0;
/// The pulse of the raised pen, and the mm for a unit of it. The driver only knows that roughly.
const TOP_PULSE: f64 = 27831.0;
const MM_PER_UNIT: f64 = 1.0 / 1880.0;
/// The most units that the servo itself turns in a tick.
const SERVO_SPEED: f64 = 110.0;

enum Motion {
    /// The ticks that it takes, and each motor's steps in one of them.
    Steps(u32, [f64; 2]),
    Pen(u32, f64),
}

pub struct Ebb {
    received: VecDeque<u8>,
    /// The running motion, the one in the queue, and one that blocks the command parser.
    motions: VecDeque<Motion>,
    steps: [f64; 2],
    /// The pulses for `SP,0` and `SP,1`.
    pulses: [f64; 2],
    rate: f64,
    pulse: f64,
    target: f64,
    mishap: Option<Mishap>,
    said: String,
    abuses: Vec<String>,
}

impl Default for Ebb {
    fn default() -> Self {
        Self {
            received: VecDeque::new(),
            motions: VecDeque::new(),
            steps: [0.0; 2],
            pulses: [16000.0, 12000.0],
            rate: 400.0,
            pulse: TOP_PULSE,
            target: TOP_PULSE,
            mishap: None,
            said: String::new(),
            abuses: Vec::new(),
        }
    }
}

impl Ebb {
    /// What it answers at once, before any `OK`; and whether an `OK` follows.
    fn execute(&mut self, line: &str) -> Result<(String, bool), String> {
        let (name, rest) = line.split_once(',').unwrap_or((line, ""));
        let numbers: Result<Vec<i32>, _> = rest.split_terminator(',').map(str::parse).collect();
        let numbers = numbers.map_err(|_| "!5 Err: Need comma next".to_owned())?;
        match (name, &numbers[..]) {
            ("", _) => return Ok((String::new(), false)),
            ("V", []) => {
                return Ok((
                    "EBBv13_and_above EB Firmware Version 2.8.1\r\n".to_owned(),
                    false,
                ));
            }
            ("QM", []) => {
                let turning = |motor: usize| matches!(self.motions.front(), Some(Motion::Steps(_, it)) if it[motor] != 0.0);
                let flags = [
                    !self.motions.is_empty(),
                    turning(0),
                    turning(1),
                    self.motions.len() > 1,
                ];
                let [running, first, second, queued] = flags.map(u8::from);
                return Ok((format!("QM,{running},{first},{second},{queued}\n\r"), false));
            }
            ("ES", []) => {
                let before = self.motions.len();
                self.motions
                    .retain(|motion| matches!(motion, Motion::Pen(..)));
                return Ok((
                    format!("{},0,0,0,0\n\r", u8::from(self.motions.len() < before)),
                    true,
                ));
            }
            ("EM", [0..=5, 0..=5]) => {}
            ("SC", &[4, pulse @ 1..=65535]) => self.pulses[1] = pulse.into(),
            ("SC", &[5, pulse @ 1..=65535]) => self.pulses[0] = pulse.into(),
            ("SC", &[10, rate @ 0..=65535]) => self.rate = rate.into(),
            ("SP", &[state @ (0 | 1)]) => self
                .motions
                .push_back(Motion::Pen(1, self.pulses[state as usize])),
            ("SP", &[state @ (0 | 1), delay @ 1..=65535]) => {
                self.motions
                    .push_back(Motion::Pen(delay as u32, self.pulses[state as usize]));
            }
            ("SM", &[millis @ 1..=16_777_215, first, second]) => {
                let each_tick = [first, second].map(|steps| f64::from(steps) / f64::from(millis));
                if each_tick
                    .iter()
                    .any(|it| *it != 0.0 && !STEP_RATES.contains(&(it.abs() / TICK)))
                {
                    return Err("!0 Err: step rate out of range".to_owned());
                }
                self.motions
                    .push_back(Motion::Steps(millis as u32, each_tick));
            }
            ("EM" | "SC" | "SP" | "SM", _) => {
                return Err("!6 Err: Invalid paramter value".to_owned());
            }
            _ => return Err(format!("!8 Err: Unknown command '{name}'")),
        }
        Ok((String::new(), self.motions.len() < 3))
    }

    fn parse(&mut self) {
        let Some(end) = self.received.iter().position(|&byte| byte == b'\r') else {
            return;
        };
        let line: String = self
            .received
            .drain(..=end)
            .take(end)
            .map(char::from)
            .collect();
        match self.mishap.take() {
            Some(Mishap::Silence) if line != "ES" => self.mishap = Some(Mishap::Silence),
            Some(Mishap::Alarm) => self.said += "!3 Err: RX Buffer overrun\r\n",
            _ => match self.execute(&line.to_uppercase()) {
                Ok((answer, ok)) => self.said += &(answer + if ok { "OK\r\n" } else { "" }),
                Err(error) => {
                    self.abuses.push(format!("{line}: {error}"));
                    self.said += &(error + "\r\n");
                }
            },
        }
    }
}

impl Board for Ebb {
    fn receive(&mut self, byte: u8) {
        // USB holds back what the board has no room for, so nothing is lost.
        self.received.push_back(byte);
    }

    fn tick(&mut self) -> bool {
        if self.motions.len() < 3 {
            self.parse();
        }
        let left = match self.motions.front_mut() {
            Some(Motion::Steps(ticks, each_tick)) => {
                self.steps = [0, 1].map(|motor| self.steps[motor] + each_tick[motor]);
                Some(ticks)
            }
            Some(Motion::Pen(ticks, pulse)) => {
                self.target = *pulse;
                Some(ticks)
            }
            None => None,
        };
        if let Some(ticks) = left {
            *ticks -= 1;
            if *ticks == 0 {
                self.motions.pop_front();
                if self.motions.len() == 2 {
                    self.said += "OK\r\n";
                }
            }
        }
        let most = (self.rate / 24.0).min(SERVO_SPEED);
        self.pulse = self.target.clamp(self.pulse - most, self.pulse + most);
        !self.motions.is_empty() || !self.received.is_empty() || self.pulse != self.target
    }

    fn position(&self) -> [f64; 3] {
        let [first, second] = self.steps.map(|steps| steps * MM_PER_STEP);
        [
            (first + second) / 2.0,
            (first - second) / 2.0,
            (TOP_PULSE - self.pulse) * MM_PER_UNIT,
        ]
    }

    fn suffer(&mut self, mishap: Mishap) {
        self.mishap = Some(mishap);
    }

    fn output(&mut self) -> (&mut String, &mut Vec<String>) {
        (&mut self.said, &mut self.abuses)
    }
}
