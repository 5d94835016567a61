//! The `uinput` route: a virtual touchscreen, made by the tool of that name in Android 12 and later.
//!
//! The tool reads JSON commands and plays them at a cursor that `delay` moves. Releases differ in
//! how the cursor moves and in the time that they stamp on events, so each gets its own [`Timing`].

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::complaint;
use super::connection::Connection;
use super::display::Viewport;
use super::process::{Process, Waited};
use super::route::{Injector, Surface, pace, unusable};
use super::server::PATIENCE;
use super::touchscreen::Touchscreen;
use crate::device::DeviceError;
use crate::touch::evdev::{Encoder, Event, codes::*};
use crate::touch::{MAX_FINGERS, TouchPlan};

/// Both axes of the virtual screen: finer than any display, so it suits every size and rotation.
const AXIS_MAX: i32 = 32767;

/// From sending a gesture to its first event, so that the tool reads ahead of what it plays.
const LEAD: Duration = Duration::from_millis(8);

/// How long Android gets to open the new touchscreen. Events sent before that are lost.
const OPEN_LIMIT: Duration = Duration::from_secs(10);

/// The delay that shows how the cursor moves. Shorter opens sooner; longer bears more jitter.
const PROBE_DELAY: Duration = Duration::from_millis(300);

/// The first API level that has the tool.
const FIRST_API: u32 = 31;

/// Up to this API level the tool is known to be of the first kind, and from the next of the last.
const LAST_FROM_NOW_API: u32 = 33;
const FIRST_ON_ARRIVAL_API: u32 = 36;

/// How gestures are kept in time.
#[derive(Debug, Clone, Copy)]
enum Timing {
    /// A delay counts from now when the cursor is past. The device times a gesture sent whole.
    FromNow,
    /// A delay counts from the cursor, however long past, which is at this moment or just before.
    /// The device times a gesture sent whole, after one delay that makes up the idle time.
    FromCursor(Instant),
    /// Events are stamped when they are read, not when they are played, so a gesture sent whole
    /// would seem to take no time. Each frame is sent when it is due.
    OnArrival,
}

pub(super) struct Uinput {
    tool: Tool,
    timing: Timing,
    screen: Touchscreen,
    encoder: Encoder,
}

impl Uinput {
    pub(super) fn open(
        connection: &mut Connection,
        viewport: &Viewport,
    ) -> Result<Self, DeviceError> {
        if connection.api < FIRST_API {
            return Err(unusable("it needs Android 12"));
        }
        if viewport.id != 0 {
            return Err(unusable("it reaches only the main display"));
        }
        if Viewport::all(connection)?
            .iter()
            .any(|other| other.external && other.id != 0)
        {
            return Err(unusable(
                "Android would send its touches to the external display",
            ));
        }
        let (tool, timing) = Self::start_and_probe(connection)?;
        Ok(Self {
            tool,
            timing,
            screen: Touchscreen::square(AXIS_MAX),
            encoder: Encoder::new(None),
        })
    }

    /// A command that the tool does not know ends it, so a failed probe starts it again.
    fn start_and_probe(connection: &mut Connection) -> Result<(Tool, Timing), DeviceError> {
        let mut tool = Tool::start(connection)?;
        if connection.api <= LAST_FROM_NOW_API {
            return Ok((tool, Timing::FromNow));
        }
        // The revision of the tool that has `updateTimeBase` is the one that stamps on arrival.
        if connection.api >= FIRST_ON_ARRIVAL_API || tool.accepts(&command("updateTimeBase"))? {
            return Ok((tool, Timing::OnArrival));
        }
        drop(tool);
        let started = Instant::now();
        let mut tool = Tool::start(connection)?;
        if !tool.accepts("")? {
            drop(tool);
            return Ok((Tool::start(connection)?, Timing::FromNow));
        }
        std::thread::sleep(PROBE_DELAY);
        let before_delay = Instant::now();
        tool.play(&delay(PROBE_DELAY), Duration::ZERO)?;
        let with_delay = before_delay.elapsed();
        // A stall looks like a delay that was served, so that answer has to come twice.
        let mut ahead = PROBE_DELAY;
        if with_delay >= PROBE_DELAY {
            std::thread::sleep(PROBE_DELAY);
            let again = Instant::now();
            tool.play(&delay(PROBE_DELAY), Duration::ZERO)?;
            if again.elapsed() >= PROBE_DELAY {
                return Ok((tool, Timing::FromNow));
            }
            ahead += PROBE_DELAY;
        }
        // This puts the cursor in the future, so the answer comes at the cursor.
        let idle = started.elapsed().saturating_sub(ahead) + LEAD;
        tool.play(&delay(idle), idle)?;
        Ok((tool, Timing::FromCursor(Instant::now())))
    }
}

impl Injector for Uinput {
    fn play(&mut self, plan: &TouchPlan, on: Surface) -> Result<(), DeviceError> {
        let mut encode = |frame: &_| {
            let raw = |point| self.screen.raw(on.viewport, point);
            inject(&self.encoder.encode(frame, raw))
        };
        let mut whole = |lead: Duration| {
            let (mut script, mut played) = (delay(lead), Duration::ZERO);
            for frame in &plan.frames {
                let gap = whole_milliseconds(frame.at).saturating_sub(played);
                script += &(delay(gap) + &encode(frame));
                played += gap;
            }
            (script, played)
        };
        match self.timing {
            Timing::FromNow => {
                let (script, length) = whole(LEAD);
                self.tool.0.write(script.as_bytes())?;
                on.connection.ping()?;
                std::thread::sleep(LEAD + length);
            }
            Timing::FromCursor(cursor) => {
                let lead = whole_milliseconds(cursor.elapsed() + LEAD);
                let (script, length) = whole(lead);
                self.tool.play(&script, length)?;
                // An answer is never early, so the earlier of the two is nearer the truth.
                self.timing = Timing::FromCursor(Instant::now().min(cursor + lead + length));
            }
            Timing::OnArrival => pace(plan, |frame| self.tool.0.write(encode(frame).as_bytes()))?,
        }
        self.tool.0.confirm_running("running uinput")
    }
}

/// The running tool. When it ends, the kernel lifts every finger and removes the touchscreen.
struct Tool(Process);

impl Tool {
    fn start(connection: &mut Connection) -> Result<Self, DeviceError> {
        let name = format!("reenact-{:08x}", fastrand::u32(..));
        let mut process = connection.start("uinput -")?;
        // A tool that is missing may be gone before it is written to.
        let written = process.write(register(&name).as_bytes());
        let opened = connection.poll(OPEN_LIMIT, |connection| {
            Ok(process.has_ended()? || connection.ask("dumpsys input")?.contains(&name))
        })?;
        if process.has_ended()? {
            let reason = complaint(&process.text()).to_owned();
            return Err(unusable(format!("the uinput tool does not run ({reason})")));
        }
        written?;
        match opened {
            true => Ok(Self(process)),
            false => Err(unusable("Android did not open the virtual touchscreen")),
        }
    }

    /// Sends `script`, which lasts `length`, and waits for the tool to say that it got through it.
    fn sync_after(&mut self, script: &str, length: Duration) -> Result<Waited, DeviceError> {
        self.0.output.clear();
        let sync = line(json!({"id": 1, "command": "sync", "syncToken": "played"}));
        self.0.write((script.to_owned() + &sync).as_bytes())?;
        self.0
            .wait_for(PATIENCE + length, |output| output.ends_with(b"}"))
    }

    /// Whether the tool knows `sync` and the commands in `script`.
    fn accepts(&mut self, script: &str) -> Result<bool, DeviceError> {
        let answered = self.sync_after(script, Duration::ZERO)? == Waited::Seen;
        Ok(answered && !self.0.text().contains("Error"))
    }

    fn play(&mut self, script: &str, length: Duration) -> Result<(), DeviceError> {
        match self.sync_after(script, length)? {
            Waited::TimedOut => Err(self.0.silent()),
            _ => self.0.confirm_running("running uinput"),
        }
    }
}

fn whole_milliseconds(time: Duration) -> Duration {
    Duration::from_millis((time.as_secs_f64() * 1000.0).round() as u64)
}

fn line(command: Value) -> String {
    format!("{command}\n")
}

fn command(name: &str) -> String {
    line(json!({"id": 1, "command": name}))
}

/// Nothing for less than a millisecond, since a delay of zero ends the tool.
fn delay(time: Duration) -> String {
    match time.as_millis() as u64 {
        0 => String::new(),
        duration => line(json!({"id": 1, "command": "delay", "duration": duration})),
    }
}

fn inject(events: &[Event]) -> String {
    let triple = |&Event(kind, code, value)| [kind.into(), code.into(), value];
    let events: Vec<i32> = events.iter().flat_map(triple).collect();
    line(json!({"id": 1, "command": "inject", "events": events}))
}

/// Android 12 reads numbers only, and each `type` before its `data`.
fn register(name: &str) -> String {
    const UI_SET_EVBIT: u16 = 100;
    const UI_SET_KEYBIT: u16 = 101;
    const UI_SET_ABSBIT: u16 = 103;
    const UI_SET_PROPBIT: u16 = 110;
    let axes = [
        (ABS_MT_SLOT, MAX_FINGERS as i32 - 1),
        (ABS_MT_POSITION_X, AXIS_MAX),
        (ABS_MT_POSITION_Y, AXIS_MAX),
        (ABS_MT_TRACKING_ID, u16::MAX.into()),
    ];
    let ranges = axes.map(|(code, maximum)| {
        let info = json!({"value": 0, "minimum": 0, "maximum": maximum, "fuzz": 0, "flat": 0, "resolution": 0});
        json!({"code": code, "info": info})
    });
    line(json!({
        "id": 1, "command": "register", "name": name, "vid": 0x1234, "pid": 0x5678, "bus": "usb",
        "configuration": [
            {"type": UI_SET_EVBIT, "data": [EV_KEY, EV_ABS]},
            {"type": UI_SET_KEYBIT, "data": [BTN_TOUCH]},
            {"type": UI_SET_ABSBIT, "data": axes.map(|axis| axis.0)},
            {"type": UI_SET_PROPBIT, "data": [INPUT_PROP_DIRECT]},
        ],
        "abs_info": ranges,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_the_tools_json() {
        let axis = |code, maximum| {
            format!(
                r#"{{"code":{code},"info":{{"value":0,"minimum":0,"maximum":{maximum},"fuzz":0,"flat":0,"resolution":0}}}}"#
            )
        };
        let expected = [
            r#"{"id":1,"command":"register","name":"n","vid":4660,"pid":22136,"bus":"usb","#,
            r#""configuration":[{"type":100,"data":[1,3]},{"type":101,"data":[330]},"#,
            r#"{"type":103,"data":[47,53,54,57]},{"type":110,"data":[1]}],"abs_info":["#,
            &[
                axis(47, 9),
                axis(53, 32767),
                axis(54, 32767),
                axis(57, 65535),
            ]
            .join(","),
            "]}\n",
        ];
        assert_eq!(register("n"), expected.concat());
        assert_eq!(
            inject(&[Event(3, 57, -1), Event(0, 0, 0)]),
            "{\"id\":1,\"command\":\"inject\",\"events\":[3,57,-1,0,0,0]}\n"
        );
        assert_eq!(
            delay(Duration::from_millis(60)),
            "{\"id\":1,\"command\":\"delay\",\"duration\":60}\n"
        );
        assert_eq!(delay(Duration::from_micros(900)), "");
    }
}
