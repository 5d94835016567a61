//! Look, choose, act, until a stop rule holds; then a script for each crash.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::sense::{self, Names};
use super::{
    Choice, Connect, End, Entry, Exploration, ExploreError, Field, Finding, Journal, Options,
    Progress, Situation, Strategy, Verb, View, at, deeds,
};
use crate::convert::save_copy;
use crate::device::{Crash, Device};
use crate::geometry::Rotation;
use crate::interrupt;
use crate::picture::to_webp;
use crate::replay::{
    self, Clock, Fault, Live, Preparation, Replay, ReplayError, Rest, Sight, minimize,
};
use crate::script::{Expectation, RecordedScreen, Script, Step, StepKind, Touch};

const SCREENS: &str = "screens";
/// A lost target is asked for this many times, this long apart.
const RECONNECT: (usize, Duration) = (60, Duration::from_secs(2));
/// A run ends when the target fails, the app will not start, or the strategy is refused, this often in a row.
const MOST_SETBACKS: usize = 5;
/// How long the screen must stand still when it is looked at again, or for the first time.
const LONG_REST: Duration = Duration::from_millis(400);

/// Explores the app with `strategy`, starting it from `preparation` each time. Once it has begun, it
/// gives what it has found however it ends.
pub fn explore(
    options: &Options,
    preparation: &Preparation<'_>,
    strategy: &mut dyn Strategy,
    connect: Connect<'_, '_>,
    clock: &dyn Clock,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Exploration, ExploreError> {
    crate::convert::still::text_status()?;
    let mut replaying = replay::Options {
        folder: options.folder.clone(),
        ..options.replay.clone()
    };
    (replaying.variables).extend(
        options
            .fields
            .iter()
            .map(|it| (Field::variable(&it.name), it.value.clone())),
    );
    let idle = Script {
        app: options.app.clone(),
        steps: vec![Step::new(StepKind::Wait(Duration::ZERO))],
        ..Script::default()
    };
    let replay = Replay::new(&idle, replaying.clone())?;
    let mut device = connect()?;
    let screen = device.screen()?;
    let live = Live::launch(
        &replay,
        preparation,
        screen.rotation,
        device.as_mut(),
        clock,
    )?;
    let mut session = Session {
        journal: Journal::create(&options.folder)?,
        names: Names::new(&options.folder, options.earlier.as_deref())?,
        found: Exploration {
            target: device.describe().name,
            ..Exploration::default()
        },
        script: Script {
            screen: Some(RecordedScreen {
                width: screen.width,
                height: screen.height,
                density: Some(screen.density),
            }),
            steps: Vec::new(),
            ..idle.clone()
        },
        rotation: screen.rotation,
        began: clock.now(),
        options,
        preparation,
        replay: &replay,
        clock,
        device,
        live: Some(live),
        seen: None,
        focus: String::new(),
        scripts: Vec::new(),
    };
    let ended = session.wander(strategy, connect, progress);
    session.found.broke_off = ended.is_err();
    session.found.ended = ended.map_or_else(|error| session.redacted(&error), str::to_owned);
    session.found.changes = strategy.changes();
    session.minimize_all(&replaying, progress)?;
    Ok(session.found)
}

struct Session<'a, 'd> {
    options: &'a Options,
    preparation: &'a Preparation<'a>,
    replay: &'a Replay<'a>,
    clock: &'a dyn Clock,
    began: Instant,
    device: Box<dyn Device + 'd>,
    rotation: Rotation,
    /// `None` when the app must be started again.
    live: Option<Live<'a>>,
    journal: Journal,
    names: Names,
    /// The screen that is showing.
    seen: Option<(Rc<Sight>, Rc<View>)>,
    /// The name of the widget that was last tapped.
    focus: String,
    /// The steps since the app was started.
    script: Script,
    /// The shortest script for each of the crashes found.
    scripts: Vec<Script>,
    found: Exploration,
}

impl<'d> Session<'_, 'd> {
    fn redacted(&self, error: &dyn std::error::Error) -> String {
        self.replay.secrets().redact(&error.to_string())
    }

    fn stop_rule(&self) -> Option<&'static str> {
        let (options, found) = (self.options, &self.found);
        let rules = [
            (
                options.until_crash && !found.crashes.is_empty(),
                "the app crashed",
            ),
            (
                found.actions >= options.most_actions,
                "all actions are spent",
            ),
            (
                self.clock.now() - self.began >= options.time,
                "the time is up",
            ),
        ];
        rules
            .into_iter()
            .find_map(|(holds, rule)| holds.then_some(rule))
    }

    /// Returns the stop rule that ended it.
    fn wander(
        &mut self,
        strategy: &mut dyn Strategy,
        connect: Connect<'_, 'd>,
        progress: &mut dyn FnMut(Progress<'_>),
    ) -> Result<&'static str, ExploreError> {
        let (mut choice, mut fatal, mut setbacks) = (Choice::on(Verb::Reset, None), None, 0);
        loop {
            let restart = Choice::on(Verb::Reset, None);
            let entry = match self.act(std::mem::replace(&mut choice, restart)) {
                _ if interrupt::requested() => return Err(Fault::Interrupted.into()),
                Err(ExploreError::Replay(
                    ReplayError::Target(Fault::Device(_)) | ReplayError::Setup(_),
                )) if setbacks < MOST_SETBACKS => {
                    setbacks += 1;
                    self.reconnect(connect)?;
                    continue;
                }
                entry => entry?,
            };
            self.journal.write(&entry)?;
            if self.found.graph.learn(&entry) {
                self.found.last_discovery = self.found.actions;
            }
            progress(Progress::Exploring(&self.found));
            if let Some(rule) = self.stop_rule() {
                return Ok(rule);
            }
            if entry.end.is_some() {
                setbacks += usize::from(entry.choice.verb == Verb::Reset);
                if setbacks > MOST_SETBACKS {
                    return Ok("the app does not stay up");
                }
                fatal = Some(entry);
                continue;
            }
            setbacks = 0;
            match self.ask(strategy, &entry, fatal.take().as_ref())? {
                Some(chosen) => choice = chosen,
                None => return Ok("the strategy has nothing left to try"),
            }
        }
    }

    /// The steps for `choice` on the screen that is showing, if the target can and may do them.
    fn steps(&self, choice: &Choice) -> Option<Vec<Step>> {
        let (live, (_, view)) = self.live.as_ref().zip(self.seen.as_ref())?;
        let steps = deeds::steps(
            choice,
            view,
            &self.focus,
            &self.options.fields,
            &live.screen(),
        )?;
        steps
            .iter()
            .all(|step| live.can_do(self.device.as_ref(), step))
            .then_some(steps)
    }

    fn ask(
        &self,
        strategy: &mut dyn Strategy,
        last: &Entry,
        mut fatal: Option<&Entry>,
    ) -> Result<Option<Choice>, ExploreError> {
        let mut refused = vec![Verb::Back, Verb::Home, Verb::Rotate];
        refused.retain(|verb| self.steps(&Choice::on(*verb, None)).is_none());
        for _ in 0..MOST_SETBACKS {
            let now = Situation {
                last,
                fatal: fatal.take(),
                graph: &self.found.graph,
                refused: &refused,
                age: self.script.steps.len(),
                folder: &self.options.folder,
            };
            match strategy.choose(&now)? {
                Some(choice) if self.steps(&choice).is_none() => refused.push(choice.verb),
                choice => return Ok(choice),
            }
        }
        Err(ExploreError::Strategy(format!(
            "the strategy keeps choosing a {} that is forbidden, has no place, or is beyond this target",
            refused[refused.len() - 1]
        )))
    }

    fn reconnect(&mut self, connect: Connect<'_, 'd>) -> Result<(), ExploreError> {
        (self.live, self.found.reconnections) = (None, self.found.reconnections + 1);
        for tries_left in (0..RECONNECT.0).rev() {
            match connect() {
                Ok(device) => {
                    self.device = device;
                    break;
                }
                Err(error) if tries_left == 0 || interrupt::requested() => return Err(error.into()),
                Err(_) => self.clock.sleep(RECONNECT.1),
            }
        }
        Ok(())
    }

    fn act(&mut self, choice: Choice) -> Result<Entry, ExploreError> {
        let (steps, view) = (
            self.steps(&choice).unwrap_or_default(),
            self.seen.clone().unzip().1,
        );
        let is_reset = choice.verb == Verb::Reset;
        // The launch that proved the target usable serves the first reset.
        let mut live = match self
            .live
            .take()
            .filter(|_| !is_reset || self.found.actions == 0)
        {
            Some(live) => live,
            None => Live::launch(
                self.replay,
                self.preparation,
                self.rotation,
                self.device.as_mut(),
                self.clock,
            )?,
        };
        if is_reset {
            self.script.steps.clear();
            self.found.actions += 1;
        }
        if let Some(widget) = view
            .as_ref()
            .zip(choice.at)
            .and_then(|(view, at)| view.widget_at(at))
        {
            self.focus.clone_from(&widget.name);
        }
        let (mut frame, mut answered) =
            (view.as_ref().and_then(|it| it.picture.parse().ok()), false);
        let mut rest = steps
            .is_empty()
            .then(|| live.rest(self.device.as_mut(), LONG_REST))
            .transpose()?;
        for step in steps {
            live.perform(self.device.as_mut(), &step)?;
            self.found.actions += 1;
            let now = rest.insert(live.rest(self.device.as_mut(), self.options.rest)?);
            answered |= now.answered;
            let is_secret =
                matches!(&step.kind, StepKind::Type(text) if text.variables().count() > 0);
            let after = self.keep(&now.sight)?.parse().ok().filter(|_| !is_secret);
            let step = Step {
                before: std::mem::replace(&mut frame, after.clone()),
                after,
                // A touch that showed no effect may be on a mere shape, which a replay need not find.
                optional: !now.answered
                    && now.crash.is_none()
                    && matches!(
                        step.kind,
                        StepKind::Touch(Touch::Tap { .. } | Touch::LongPress { .. })
                    ),
                ..step
            };
            self.script
                .steps
                .push(deeds::for_script(step, &view.clone().unwrap_or_default()));
            if now.crash.is_some() || now.has_left {
                break;
            }
        }
        let Rest {
            sight,
            crash,
            has_left,
            ..
        } = rest.expect("there is a rest with steps or without");
        let end = match crash {
            Some(crash) => Some(End::Crash(self.note(crash)?)),
            None => has_left.then_some(End::Left),
        };
        let view = match &end {
            // What another app shows is not this run's business.
            Some(End::Left) => Rc::default(),
            Some(End::Crash(_)) => Rc::new(View {
                picture: self.keep(&sight)?,
                ..View::default()
            }),
            None => self.sense(sight)?,
        };
        self.live = end.is_none().then_some(live);
        Ok(Entry {
            choice,
            answered,
            view,
            end,
        })
    }

    /// Writes the picture of `sight` unless it is there, and returns its path in the run's folder.
    fn keep(&self, sight: &Sight) -> Result<String, ExploreError> {
        let mut hasher = DefaultHasher::new();
        sight.scene().picture().as_raw().hash(&mut hasher);
        let name = format!("{SCREENS}/{:016x}.webp", hasher.finish());
        let path = self.options.folder.join(&name);
        if !path.exists() {
            let picture = self.replay.secrets().blanked(sight.scene())?;
            let written = fs::create_dir_all(self.options.folder.join(SCREENS))
                .and_then(|()| fs::write(&path, &*to_webp(&picture)?));
            written.map_err(at(&path))?;
        }
        Ok(name)
    }

    fn sense(&mut self, sight: Rc<Sight>) -> Result<Rc<View>, ExploreError> {
        if let Some((_, view)) = self
            .seen
            .as_ref()
            .filter(|(seen, _)| Rc::ptr_eq(seen, &sight))
        {
            return Ok(view.clone());
        }
        let nodes = if self.options.hierarchy {
            self.device.hierarchy()?
        } else {
            None
        };

        let view = Rc::new(View {
            activity: self.device.front_activity()?,
            picture: self.keep(&sight)?,
            ..sense::view(
                sight.scene(),
                &nodes.unwrap_or_default(),
                &mut self.names,
                self.options,
                self.replay.secrets(),
            )?
        });
        self.seen = Some((sight, view.clone()));
        Ok(view)
    }

    /// Notes a crash, writes its script if that is the shortest yet, and returns its signature.
    fn note(&mut self, crash: Crash) -> Result<String, ExploreError> {
        let (signature, crashes) = (crash.signature(), &mut self.found.crashes);
        let mut script = self.script.clone();
        let label = Some(crash.summary.clone());
        script.steps.push(Step {
            label,
            ..Step::new(StepKind::Expect(Expectation::Crash))
        });
        let index = crashes
            .iter()
            .position(|it| it.crash.signature() == signature)
            .unwrap_or_else(|| {
                crashes.push(Finding {
                    script: format!("crash-{}.replay.yaml", crashes.len() + 1),
                    crash,
                    found_after: self.found.actions,
                    times: 0,
                    steps: Vec::new(),
                    steps_taken: usize::MAX,
                    doubt: Some("it has not been replayed".to_owned()),
                });
                self.scripts.push(script.clone());
                crashes.len() - 1
            });
        crashes[index].times += 1;
        if self.script.steps.len() < crashes[index].steps_taken {
            crashes[index].steps_taken = self.script.steps.len();
            self.save(index, script)?;
        }
        Ok(signature)
    }

    fn save(&mut self, index: usize, script: Script) -> Result<(), ExploreError> {
        let (folder, finding) = (&self.options.folder, &mut self.found.crashes[index]);
        let path = folder.join(&finding.script);
        save_copy(&script, folder, &path).map_err(at(&path))?;
        finding.steps = script.steps.iter().map(Step::to_string).collect();
        self.scripts[index] = script;
        Ok(())
    }

    fn minimize_all(
        &mut self,
        options: &replay::Options,
        progress: &mut dyn FnMut(Progress<'_>),
    ) -> Result<(), ExploreError> {
        let effort = self.options.effort;
        for index in (0..self.scripts.len())
            .take_while(|_| !interrupt::requested() && !effort.time.is_zero())
        {
            let crash = &self.found.crashes[index].crash;
            let mut tell =
                |script: &Script| progress(Progress::Minimizing(crash, script.steps.len() - 1));
            tell(&self.scripts[index]);
            let device = self.device.as_mut();
            self.found.crashes[index].doubt = match minimize(
                &self.scripts[index],
                options,
                effort,
                self.preparation,
                device,
                self.clock,
                &mut tell,
            ) {
                Ok(shortest) if shortest.signature != Some(crash.signature()) => {
                    Some("its replay crashes in another way".to_owned())
                }
                Ok(shortest) => {
                    self.save(index, shortest.script)?;
                    let doubt = shortest
                        .cut_short
                        .unwrap_or_else(|| "it does not reproduce every time".to_owned());
                    (!shortest.confirmed).then_some(doubt)
                }
                Err(error) => Some(self.redacted(&error)),
            };
        }
        Ok(())
    }
}
