//! A grocer's app in memory, drawn at any size, and a recorder that makes scripts of it.

use std::time::{Duration, Instant};

use opencv::core::{Mat, Point, Rect, Scalar, Vec3b};
use opencv::imgproc;
use reenact::device::{Action, Capture, Crash, Description, Device, DeviceError, Key};
use reenact::geometry::{Rotation, Screen};
use reenact::picture::Picture;
use reenact::replay::Clock;
use reenact::script::Script;
use reenact::touch::Intent;
use tempfile::TempDir;

use super::fake::FakeClock;

const SCALE: f32 = 1.5;
const ROW: f32 = 56.0;
const TOP_BAR: f32 = 80.0;
const GOODS: &str = "Apples Bread Carrots Dates Eggs Flour Grapes Honey Ginger Jam Kale Lemons \
    Mangoes Noodles Olives Peppers Quinces Radishes";

#[derive(Clone, Default)]
struct State {
    /// The goods whose page is open. Without any, the list is.
    page: Option<String>,
    scrolled: f32,
    count: u32,
    paid: bool,
    note: String,
    /// A dialog's lines: its question, then its buttons.
    dialog: Vec<&'static str>,
}

/// A list of goods, each with a page to add it to an order and to pay.
pub struct Grocer<'a> {
    clock: &'a FakeClock,
    state: State,
    /// The state that is still shown, and until when.
    stale: Option<(State, Instant)>,
    /// In dp.
    pub size: [f32; 2],
    pub dark: bool,
    /// How long each answer takes to show.
    pub delay: Duration,
    /// Whether the total is right.
    pub fixed: bool,
    /// Whether opening a page brings up a request for a rating.
    pub nags: bool,
    /// Whether Share asks for a permission, and by which button it is given.
    pub allow: Option<&'static str>,
    /// A button that does nothing, and one that is not drawn.
    pub dead: &'static str,
    pub missing: &'static str,
    pub front: Option<&'static str>,
    /// Buttons whose taps, in this order and since one launch, crash it.
    pub fatal: &'static [&'static str],
    /// How many of those have been tapped, and how often it has crashed.
    doom: usize,
    crashed: usize,
    /// How many more actions it takes before its cable comes out.
    pub lasts: usize,
    /// Each button that was tapped, `scroll`, and each text.
    pub log: Vec<String>,
}

impl<'a> Grocer<'a> {
    pub fn new(clock: &'a FakeClock) -> Self {
        Self {
            clock,
            state: State::default(),
            stale: None,
            size: [360.0, 720.0],
            dark: false,
            delay: Duration::ZERO,
            fixed: false,
            nags: false,
            allow: None,
            dead: "",
            missing: "",
            front: None,
            fatal: &[],
            doom: 0,
            crashed: 0,
            lasts: usize::MAX,
            log: Vec::new(),
        }
    }

    fn shown(&self) -> &State {
        let stale = self
            .stale
            .as_ref()
            .filter(|(_, until)| self.clock.now() < *until);
        stale.map_or(&self.state, |(state, _)| state)
    }

    /// Each text outside a dialog, with its left end and its middle's height.
    fn texts(&self) -> Vec<(String, [f32; 2])> {
        let state = self.shown();
        let mut lines: Vec<String> = GOODS.split_whitespace().map(str::to_owned).collect();
        let mut scrolled = state.scrolled;
        if state.page.is_some() {
            let total = if self.fixed {
                (3 * state.count).to_string()
            } else {
                "NaN".to_owned()
            };
            lines = ["Add one", "Share", "Pay now"].map(str::to_owned).into();
            lines.extend([
                format!("In the basket: {}", state.count),
                format!("Note: {}", state.note),
            ]);
            lines.extend(
                state
                    .paid
                    .then(|| ["Thank you".to_owned(), format!("Total: {total}")])
                    .into_iter()
                    .flatten(),
            );
            scrolled = 0.0;
        }
        let rows = (lines.into_iter().zip(0..))
            .map(|(line, row)| (line, [24.0, TOP_BAR + (row as f32 + 0.5) * ROW - scrolled]))
            .filter(|(line, [_, y])| {
                line != self.missing && (TOP_BAR + 12.0..self.size[1] - 12.0).contains(y)
            });
        let title = state
            .page
            .as_ref()
            .map_or("The grocer".to_owned(), |goods| format!("Order {goods}"));
        rows.chain([(title, [70.0, 52.0])]).collect()
    }

    fn dialog_texts(&self) -> Vec<(String, [f32; 2])> {
        let [across, down] = self.size.map(|side| side / 2.0);
        (self.shown().dialog.iter().zip(0..))
            .map(|(line, row)| {
                (
                    line.to_string(),
                    [across - 100.0, down + (row as f32 - 1.0) * ROW],
                )
            })
            .collect()
    }

    /// What takes touches: a dialog, if there is one.
    fn buttons(&self) -> Vec<(String, [f32; 2])> {
        Some(self.dialog_texts())
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| self.texts())
    }

    fn tap(&mut self, y: f32) {
        let hit = self
            .buttons()
            .into_iter()
            .find(|(_, at)| (at[1] - y).abs() < ROW / 2.0);
        let label = hit.map_or("nothing".to_owned(), |(label, _)| label);
        let state = &mut self.state;
        match label.as_str() {
            _ if label == self.dead || label == "nothing" => {}
            _ if !state.dialog.is_empty() => state.dialog.clear(),
            "Add one" => state.count += 1,
            "Pay now" => state.paid = true,
            "Share" => state.dialog.extend(
                self.allow
                    .iter()
                    .flat_map(|it| ["Use your contacts?", it, "Deny"]),
            ),
            goods if state.page.is_none() => {
                state.page = Some(goods.to_owned());
                state.dialog.extend(
                    ["Do you like us?", "Rate", "Not now"]
                        .iter()
                        .filter(|_| self.nags),
                );
            }
            _ => {}
        }
        self.doom += usize::from(self.fatal.get(self.doom) == Some(&&*label));
        if self.doom > 0 && self.doom == self.fatal.len() {
            (self.doom, self.crashed) = (0, self.crashed + 1);
        }
        self.log.push(label);
    }

    fn draw(&self) -> opencv::Result<Picture> {
        let [width, height] = self.size.map(|side| (side * SCALE) as u32);
        let [paper, ink] = if self.dark { [30, 235] } else { [250, 20] };
        let mut picture = Picture::from_pixel(width, height, image::Rgb([paper; 3]));
        let write = |picture: &mut Picture, panel: Option<Rect>, texts: Vec<(String, [f32; 2])>| {
            let mut sheet =
                Mat::new_rows_cols_with_bytes_mut::<Vec3b>(height as i32, width as i32, picture)?;
            if let Some(panel) = panel {
                imgproc::rectangle(
                    &mut sheet,
                    panel,
                    Scalar::all(paper.into()),
                    -1,
                    imgproc::LINE_8,
                    0,
                )?;
            }
            let (font, colour) = (imgproc::FONT_HERSHEY_DUPLEX, Scalar::all(ink.into()));
            for (text, [x, y]) in texts {
                let mut origin = Point::new((x * SCALE) as i32, ((y + 6.0) * SCALE) as i32);
                // This font's own space is twice as wide as a phone's.
                for word in text.split(' ') {
                    imgproc::put_text(
                        &mut sheet,
                        word,
                        origin,
                        font,
                        0.85,
                        colour,
                        1,
                        imgproc::LINE_AA,
                        false,
                    )?;
                    origin.x += imgproc::get_text_size(word, font, 0.85, 1, &mut 0)?.width + 4;
                }
            }
            Ok::<_, opencv::Error>(())
        };
        write(&mut picture, None, self.texts())?;
        if !self.shown().dialog.is_empty() {
            picture.iter_mut().for_each(|level| *level /= 2);
            let panel = Rect::new(width as i32 / 2 - 200, height as i32 / 2 - 150, 400, 300);
            write(&mut picture, Some(panel), self.dialog_texts())?;
        }
        Ok(picture)
    }

    /// Does `deeds` and returns their script, which expects what the last one changed. A deed is a
    /// button's label, `scroll`, `type TEXT`, or `permission LABEL`.
    pub fn record(&mut self, deeds: &[&str]) -> (Script, TempDir) {
        let folder = tempfile::tempdir().unwrap();
        let [width, height] = self.size;
        let mut text = format!(
            "reenact: 1\nscreen: {{width: {width}, height: {height}, density: 160}}\nsteps:\n"
        );
        let save = |this: &Self, number| {
            this.draw()
                .unwrap()
                .save(folder.path().join(format!("{number}.png")))
                .unwrap()
        };
        save(self, 0);
        for (number, deed) in deeds.iter().enumerate() {
            let place = |label: &str| {
                let (_, [x, y]) = self
                    .buttons()
                    .into_iter()
                    .find(|(it, _)| it == label)
                    .expect(label);
                format!("[{}%, {}%]", 100.0 * (x + 20.0) / width, 100.0 * y / height)
            };
            let (step, done) = match deed.split_once(' ').unwrap_or((deed, "")) {
                ("scroll", _) => (
                    "swipe: {from: [50%, 80%], to: [50%, 30%], release: rest}".to_owned(),
                    None,
                ),
                ("type", typed) => (format!("type: {typed}"), None),
                ("permission", label) => (
                    "permission: allow, optional: true".to_owned(),
                    Some(format!("tap: {}", place(label))),
                ),
                _ => (format!("tap: {deed:?}, at: {}", place(deed)), None),
            };
            match deed.strip_prefix("type ") {
                Some(typed) => self.perform(&Action::Text(typed.to_owned())).unwrap(),
                None => super::play(self, &format!("{{{}}}", done.as_ref().unwrap_or(&step))),
            }
            save(self, number + 1);
            text += &format!(
                "  - {{{step}, time: {}s, before: {number}.png, after: {}.png}}\n",
                number + 1,
                number + 1
            );
        }
        text += &format!(
            "  - {{expect: {{frame: {}.png}}, before: {}.png}}\n",
            deeds.len(),
            deeds.len() - 1
        );
        (Script::parse(&text).unwrap(), folder)
    }
}

impl Device for Grocer<'_> {
    fn describe(&self) -> Description {
        Description {
            name: "grocer".into(),
            route: "memory".into(),
            long_press: Duration::from_millis(400),
        }
    }

    fn screen(&mut self) -> Result<Screen, DeviceError> {
        let [width, height] = self.size.map(|side| side as u32);
        Ok(Screen {
            width,
            height,
            density: 160.0,
            rotation: Rotation::R0,
        })
    }

    fn check(&self, _: &Action) -> Result<(), DeviceError> {
        Ok(())
    }

    fn look(&mut self, _: Instant) -> Result<Capture, DeviceError> {
        Ok(Capture {
            picture: self.draw().unwrap(),
            hidden: false,
        })
    }

    fn perform(&mut self, action: &Action) -> Result<(), DeviceError> {
        let unplugged = DeviceError::MaybeSent("the cable is out".into());
        self.lasts = self.lasts.checked_sub(1).ok_or(unplugged)?;
        let shown = self.shown().clone();
        match action {
            Action::Touch(plan) => {
                let [from, to] =
                    [&plan.frames[0], plan.frames.last().unwrap()].map(|it| it.events[0].point.y);
                if plan.intent == Intent::Tap {
                    self.tap(from);
                } else {
                    let end = (TOP_BAR + ROW * GOODS.split_whitespace().count() as f32
                        - self.size[1])
                        .max(0.0);
                    if self.state.page.is_none() {
                        self.state.scrolled = (self.state.scrolled + from - to).clamp(0.0, end);
                    }
                    self.log.push("scroll".into());
                    return Ok(());
                }
            }
            Action::Text(text) if self.dead != "typing" => {
                self.state.note += text;
                self.log.push(text.clone());
            }
            Action::Key(Key::Back) => self.state.page = None,
            Action::Launch(_) => {
                self.doom = 0;
                self.state = State {
                    count: self.state.count,
                    ..State::default()
                }
            }
            Action::Reset(_) => self.state = State::default(),
            _ => {}
        }
        self.stale = Some((shown, self.clock.now() + self.delay));
        Ok(())
    }

    fn own_app(&self) -> Option<String> {
        Some("grocer".into())
    }

    fn crashes(&mut self, _: Option<&str>) -> Result<Option<Vec<Crash>>, DeviceError> {
        let crash = Crash {
            summary: "grocer crashed".into(),
            trace: "java.lang.IllegalStateException: no\n\tat com.example.Order.share(Order.kt:3)"
                .into(),
        };
        Ok(Some(vec![crash; self.crashed]))
    }

    fn front_app(&mut self) -> Result<Option<String>, DeviceError> {
        Ok(self
            .front
            .filter(|_| self.state.page.is_some())
            .or(Some("grocer"))
            .map(str::to_owned))
    }
}
