//! A script that reproduces something → the fewest of its steps that still do.
//!
//! Loops go first, and then ever smaller runs of steps, as in delta debugging. The frames tell which
//! cuts could not be followed on any target, and those are never tried.

mod cuts;

use std::collections::HashSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use super::{Clock, Options, Preparation, Replay, ReplayError, RunResult, Verdict};
use crate::device::Device;
use crate::geometry::Rotation;
use crate::interrupt;
use crate::script::{Expectation, Script, Step, StepKind};
use cuts::Cuts;

/// How often the whole script is run before it counts as not reproducing.
const FIRST_RUNS: usize = 3;
/// A try waits this many times as long as the whole script ever had to, and at least the second.
/// Most tries fail, and each that does waits that long.
const PATIENCE: (u32, Duration) = (2, Duration::from_millis(1200));
/// Once single steps are needed, runs of up to this many are tried from every step.
const LONGEST_SHIFTED: usize = 3;
/// Steps that become neighbours get this pause, so that they are no burst.
const NEW_GAP: Duration = Duration::from_millis(500);

/// How much work to spend.
#[derive(Debug, Clone, Copy)]
pub struct Effort {
    /// No new cut is tried after this long.
    pub time: Duration,
    /// How many times in a row the result must reproduce.
    pub confirmations: usize,
}

impl Default for Effort {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(600),
            confirmations: 3,
        }
    }
}

/// The shortest script that was found. Its frames are those of the original.
#[derive(Debug, Clone)]
pub struct Minimized {
    /// It has reproduced at least once.
    pub script: Script,
    /// The signature of its crash, if it has one.
    pub signature: Option<String>,
    /// Whether it then did so as many times in a row as was asked.
    pub confirmed: bool,
    /// Why the search ended before every cut was tried, if it did.
    pub cut_short: Option<String>,
    /// How many replays were made.
    pub runs: usize,
}

/// Why there is no result.
#[derive(Debug, thiserror::Error)]
pub enum MinimizeError {
    /// The whole script does not show its symptom.
    #[error("the script does not reproduce here, so there is nothing to keep: {0}")]
    NotReproduced(String),
    /// The script expects nothing, and nothing crashed.
    #[error("the script has no symptom to keep; add an `expect` step")]
    NoSymptom,
    /// The work was interrupted, or the target failed.
    #[error("{0}")]
    Stopped(String),
    /// A replay could not begin.
    #[error(transparent)]
    Replay(#[from] ReplayError),
}

/// Removes steps from `script` while the same crash or expectation holds. Every try starts from
/// `preparation`. `on_shorter` hears of each shorter script that has reproduced.
pub fn minimize(
    script: &Script,
    options: &Options,
    effort: Effort,
    preparation: &Preparation<'_>,
    device: &mut dyn Device,
    clock: &dyn Clock,
    on_shorter: &mut dyn FnMut(&Script),
) -> Result<Minimized, MinimizeError> {
    let mut search = Search {
        rotation: device.screen().map_err(ReplayError::from)?.rotation,
        deadline: clock.now() + effort.time,
        cuts: Cuts::new(script, &options.folder),
        script: script.clone(),
        kept: (0..script.steps.len()).collect(),
        timeout: options.timeout,
        options,
        preparation,
        device,
        clock,
        on_shorter,
        signature: None,
        chances: 1,
        failed: HashSet::new(),
        runs: 0,
    };
    search.learn_symptom()?;
    let (whole, mut confirmed) = (search.kept.clone(), false);
    // One success a cut is quickest. Only when that proves luck must each cut be confirmed.
    let shrunk = [1, effort.confirmations]
        .into_iter()
        .try_for_each(|in_a_row| {
            if !confirmed && (in_a_row == 1 || !search.is_late()) {
                search.kept.clone_from(&whole);
                search.shrink(in_a_row)?;
                confirmed = search.confirm(effort.confirmations)?;
            }
            Ok::<_, MinimizeError>(())
        });
    let late = search.is_late().then(|| "the time ran out".to_owned());
    Ok(Minimized {
        script: search.with(&search.kept),
        confirmed,
        cut_short: shrunk.err().map(|error| error.to_string()).or(late),
        runs: search.runs,
        signature: search.signature,
    })
}

struct Search<'a> {
    script: Script,
    options: &'a Options,
    preparation: &'a Preparation<'a>,
    device: &'a mut dyn Device,
    clock: &'a dyn Clock,
    on_shorter: &'a mut dyn FnMut(&Script),
    cuts: Cuts<'a>,
    rotation: Rotation,
    deadline: Instant,
    /// That of a try.
    timeout: Duration,
    /// The crash to keep, if the symptom is one.
    signature: Option<String>,
    /// How many runs the whole script needed to reproduce, and so how many a cut gets.
    chances: usize,
    /// The indices of the steps of the best script so far.
    kept: Vec<usize>,
    failed: HashSet<Vec<usize>>,
    runs: usize,
}

fn is_expectation(step: &Step) -> bool {
    matches!(step.kind, StepKind::Expect(_))
}

impl Search<'_> {
    fn is_late(&self) -> bool {
        self.clock.now() >= self.deadline
    }

    /// The script of the steps at `kept`, each as long after the last as it was recorded.
    fn with(&self, kept: &[usize]) -> Script {
        let (all, mut steps) = (&self.script.steps, Vec::<Step>::new());
        let mut removed = Duration::ZERO;
        for (place, &index) in kept.iter().enumerate() {
            let last = place
                .checked_sub(1)
                .map(|it| kept[it])
                .filter(|last| last + 1 < index);
            let gap = last.and_then(|last| all[index].gap_after(&all[last]));
            let own = || {
                all[index]
                    .gap_after(&all[index - 1])
                    .unwrap_or_default()
                    .max(NEW_GAP)
            };
            removed += gap.map_or(Duration::ZERO, |gap| gap.saturating_sub(own()));
            let time = all[index].time.map(|time| time.saturating_sub(removed));
            steps.push(Step {
                time,
                ..all[index].clone()
            });
        }
        Script {
            steps,
            ..self.script.clone()
        }
    }

    fn run(&mut self, kept: &[usize], timeout: Duration) -> Result<RunResult, MinimizeError> {
        let script = self.with(kept);
        let replay = Replay::new(
            &script,
            Options {
                timeout,
                ..self.options.clone()
            },
        )?;
        replay.prepare(self.preparation, self.rotation, self.device, self.clock)?;
        self.runs += 1;
        match replay.run_with(self.device, self.clock, &mut |_| {})? {
            stopped if stopped.verdict == Verdict::Stopped => {
                Err(MinimizeError::Stopped(stopped.reason))
            }
            result => Ok(result),
        }
    }

    /// Runs the whole script, for the crash that it makes and the time that its steps need.
    fn learn_symptom(&mut self) -> Result<(), MinimizeError> {
        let expects = self
            .script
            .steps
            .iter()
            .any(|it| is_expectation(it) && !it.optional);
        let result = loop {
            let result = self.run(&self.kept.clone(), self.options.timeout)?;
            match result.verdict {
                Verdict::Reproduced => break result,
                Verdict::Crashed if !expects || self.expects_crash() => break result,
                _ if self.chances < FIRST_RUNS => self.chances += 1,
                Verdict::Completed => return Err(MinimizeError::NoSymptom),
                verdict => {
                    return Err(MinimizeError::NotReproduced(format!(
                        "{verdict} {}",
                        result.reason
                    )));
                }
            }
        };
        if !expects {
            self.kept.push(self.script.steps.len());
            self.script
                .steps
                .push(Step::new(StepKind::Expect(Expectation::Crash)));
        }
        self.signature = result.first_crash().map(|crash| crash.signature());
        let longest = result.steps.iter().map(|step| step.waited_ms).max();
        let needed = PATIENCE.0 * Duration::from_millis(longest.unwrap_or_default());
        self.timeout = needed.max(PATIENCE.1).min(self.options.timeout);
        self.kept = self
            .needed(&self.kept, &result)
            .unwrap_or(self.kept.clone());
        Ok(())
    }

    fn expects_crash(&self) -> bool {
        self.script
            .steps
            .iter()
            .any(|it| it.kind == StepKind::Expect(Expectation::Crash))
    }

    /// The steps among `kept` that a run needed, if it showed the symptom. A crash may come early.
    fn needed(&self, kept: &[usize], result: &RunResult) -> Option<Vec<usize>> {
        if result.first_crash().map(|crash| crash.signature()) != self.signature {
            return None;
        }
        let last = match result.verdict {
            Verdict::Reproduced => kept.len(),
            Verdict::Crashed => result.failed_step.unwrap_or_default(),
            _ => return None,
        };
        let is_crash =
            |index: &usize| self.script.steps[*index].kind == StepKind::Expect(Expectation::Crash);
        let crash = kept[last..].iter().copied().find(is_crash);
        (last == kept.len() || crash.is_some())
            .then(|| kept[..last].iter().copied().chain(crash).collect())
    }

    /// The kept steps without those at `places` among them. Expectations stay.
    fn without(&self, places: Range<usize>) -> Vec<usize> {
        let stays = |&(place, &index): &(usize, &usize)| {
            !places.contains(&place) || is_expectation(&self.script.steps[index])
        };
        self.kept
            .iter()
            .enumerate()
            .filter(stays)
            .map(|it| *it.1)
            .collect()
    }

    /// Keeps only the steps at `trial`, if the symptom holds with those.
    fn try_only(&mut self, mut trial: Vec<usize>, in_a_row: usize) -> Result<bool, MinimizeError> {
        if interrupt::requested() {
            return Err(MinimizeError::Stopped("interrupted".to_owned()));
        }
        if self.is_late() || trial.len() == self.kept.len() || self.failed.contains(&trial) {
            return Ok(false);
        }
        let (asked, mut held, mut chances) = (trial.clone(), 0, self.chances);
        while held < in_a_row {
            let result = self.run(&trial, self.timeout)?;
            match self.needed(&trial, &result) {
                Some(needed) => (trial, held) = (needed, held + 1),
                None if chances > 1 => chances -= 1,
                None => {
                    self.failed.insert(asked);
                    return Ok(false);
                }
            }
        }
        self.kept = trial;
        let script = self.with(&self.kept);
        (self.on_shorter)(&script);
        Ok(true)
    }

    /// How many of the kept steps come before the symptom.
    fn deeds(&self) -> usize {
        let last = self
            .kept
            .iter()
            .rposition(|&index| !is_expectation(&self.script.steps[index]));
        last.map_or(0, |place| place + 1)
    }

    fn shrink(&mut self, in_a_row: usize) -> Result<(), MinimizeError> {
        for longest in [usize::MAX, 1] {
            let direct = self.cuts.without_loops(&self.kept, longest);
            self.try_only(direct, in_a_row)?;
        }
        let mut length = self.deeds();
        while length > 1 {
            length = length.min(self.deeds()).div_ceil(2);
            self.sweep(length, length, in_a_row)?;
        }
        while (1..=LONGEST_SHIFTED).try_fold(false, |shrank, length| {
            Ok::<_, MinimizeError>(self.sweep(length, 1, in_a_row)? || shrank)
        })? {}
        Ok(())
    }

    /// From the end, tries to cut runs of up to `length` steps, moving on by up to `stride` when one
    /// is needed. Returns whether any went.
    fn sweep(
        &mut self,
        length: usize,
        stride: usize,
        in_a_row: usize,
    ) -> Result<bool, MinimizeError> {
        let (mut end, before) = (self.deeds(), self.kept.len());
        while end > 0 {
            let next = self.kept.get(end).copied();
            let mut starts = end.saturating_sub(length)..=end - length.min(end).div_ceil(2);
            let start = starts.find(|&start| self.cuts.could_join(self.kept[start], next));
            end = match start {
                Some(start) if self.try_only(self.without(start..end), in_a_row)? => {
                    start.min(self.deeds())
                }
                Some(start) => start.max(end.saturating_sub(stride)),
                None => end - 1,
            };
        }
        Ok(self.kept.len() < before)
    }

    /// Whether the best script holds `times` in a row, at a replay's usual patience.
    fn confirm(&mut self, times: usize) -> Result<bool, MinimizeError> {
        for _ in 0..times {
            let result = self.run(&self.kept.clone(), self.options.timeout)?;
            if self.needed(&self.kept, &result).as_ref() != Some(&self.kept) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
