//! `--assist`: asks a person about a stuck step, and offers to save what they did.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Write, stdin};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::Context;
use reenact::device::adb;
use reenact::geometry::ScreenPoint;
use reenact::interrupt;
use reenact::picture::Picture;
use reenact::record::Hand;
use reenact::replay::{Help, Stuck};
use reenact::script::{Script, Step, StepKind};

const CHOICES: &str = "Do it by hand and press Enter. Or type a step to do instead, such as \
    tap: \"Save\" or tap: [50%, 90%]; or retry, skip or quit.";

/// How often a wait for an answer checks for Ctrl-C.
const POLL: Duration = Duration::from_millis(100);

/// A step to take the place of one that was stuck, and the screen that it was done on.
type Correction = (Step, Option<Picture>);

pub struct Assistant {
    lines: Receiver<String>,
    /// The phone whose touchscreen tells what the person did.
    phone: Option<adb::Options>,
    /// Whether screens may be saved. With variables they could show a secret.
    keeps_screens: bool,
    corrections: BTreeMap<usize, Correction>,
}

impl Assistant {
    pub fn new(phone: Option<adb::Options>, keeps_screens: bool) -> Self {
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            stdin()
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self {
            lines,
            phone,
            keeps_screens,
            corrections: BTreeMap::new(),
        }
    }

    /// `None` at Ctrl-C and at the end of the input.
    fn ask(&self, question: &str) -> Option<String> {
        eprint!("{question}\n> ");
        while !interrupt::requested() {
            match self.lines.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => {}
                answer => return Some(answer.ok()?.trim().to_owned()),
            }
        }
        None
    }

    pub fn help(&mut self, stuck: &Stuck<'_>) -> Help {
        let hand = self
            .phone
            .as_ref()
            .and_then(|phone| Hand::watch(phone).ok()?);
        let reason = stuck
            .reason
            .escape_debug()
            .to_string()
            .replace("\\\"", "\"")
            .replace("\\'", "'");
        eprintln!(
            "Step {}, {}, is stuck: {reason}.",
            stuck.index + 1,
            stuck.step
        );
        let mut question = CHOICES.to_owned();
        let help = loop {
            break match self.ask(&question).as_deref() {
                None | Some("q" | "quit") => Help::GiveUp,
                Some("r" | "retry") => Help::Retry,
                Some("s" | "skip") => Help::Skip,
                Some("") => Help::Done,
                Some(step) => match Script::parse(&format!("reenact: 1\nsteps:\n  - {step}\n")) {
                    Ok(mut script) => Help::Replace(Box::new(script.steps.remove(0))),
                    Err(error) => {
                        question = error.message;
                        continue;
                    }
                },
            };
        };
        let pressed = hand.and_then(|hand| hand.finish().ok()?);
        let step = match &help {
            Help::Retry => return help,
            Help::GiveUp => None,
            Help::Skip => Some(Step {
                optional: true,
                ..stuck.step.clone()
            }),
            Help::Done => pressed.and_then(|at| pressed_at(stuck.step, at)),
            Help::Replace(step) => Some(Step {
                time: stuck.step.time,
                ..*step.clone()
            }),
        };
        self.corrections.remove(&stuck.index);
        if let Some(step) = step {
            let is_placed =
                matches!(step.kind, StepKind::Touch(_)) && step.before.is_none() && !step.optional;
            let screen = stuck.screen.filter(|_| is_placed && self.keeps_screens);
            self.corrections
                .insert(stuck.index, (step, screen.map(|it| it.picture().clone())));
        }
        help
    }

    /// Asks whether to write `script`, which is at `path`, with its corrections beside it.
    pub fn offer_to_save(self, script: &Script, path: &Path) -> anyhow::Result<()> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!(
            "{}.corrected",
            stem.strip_suffix(".replay").unwrap_or(&stem)
        );
        let free = |name: &String| {
            ["replay.yaml", "frames"].iter().all(|it| {
                path.with_file_name(format!("{name}.{it}"))
                    .symlink_metadata()
                    .is_err()
            })
        };
        let names = (1..).map(|number| {
            if number == 1 {
                name.clone()
            } else {
                format!("{name}-{number}")
            }
        });
        let name = names.into_iter().find(free).expect("the names never end");
        let file = path.with_file_name(format!("{name}.replay.yaml"));
        let question = format!("Save the corrected script as {}? [y/N]", file.display());
        if self.corrections.is_empty()
            || !matches!(self.ask(&question).as_deref(), Some("y" | "Y" | "yes"))
        {
            return Ok(());
        }
        let mut script = script.clone();
        let save = || -> anyhow::Result<()> {
            for (index, (mut step, screen)) in self.corrections {
                if let Some(screen) = screen {
                    let frame = format!("{name}.frames/{:02}-before.png", index + 1);
                    fs::create_dir_all(path.with_file_name(format!("{name}.frames")))?;
                    screen.save(path.with_file_name(&frame))?;
                    step.before = frame.parse().ok();
                }
                script.steps[index] = step;
            }
            Ok(File::create_new(&file)?.write_all(script.to_yaml().as_bytes())?)
        };
        save().with_context(|| format!("cannot write {}", file.display()))
    }
}

/// `step` as a press on `at`, if it is a press.
fn pressed_at(step: &Step, at: ScreenPoint) -> Option<Step> {
    let press = match &step.kind {
        StepKind::Touch(touch) => reenact::script::Press::of(touch)?.0,
        StepKind::Press(press) => *press,
        _ => return None,
    };
    Some(Step {
        time: step.time,
        ..Step::new(StepKind::Touch(press.at(at)))
    })
}
