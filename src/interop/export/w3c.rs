//! A script → the body of one W3C "Perform Actions" request.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::cue::{Act, Cue, Why};
use super::flow::{Flow, Gaps};
use crate::script::{Key, Variables};
use crate::touch::w3c;

pub(super) fn write(flow: &Flow, gaps: &mut Gaps) -> String {
    flow.note_size(gaps);
    let mut timeline = Timeline::default();
    for cue in &flow.cues {
        timeline.pause(cue.pause);
        // A script without an app is of a web page, which chromedriver is likely to drive.
        match actions(cue, flow.script.app.is_none()) {
            Ok(body) => timeline.append(body),
            Err(why) => drop(gaps.leave_out(cue, why)),
        }
    }
    timeline.to_json()
}

fn actions(cue: &Cue, hurry: bool) -> Result<Value, Why> {
    match cue.act {
        Act::Wait => Ok(Value::Null),
        Act::Type(text) => {
            let text = (text.expand(&Variables::new())).or(Err("the format has no variables"))?;
            if (text.chars()).any(|c| w3c::is_key(c) || (c.is_control() && c != '\n')) {
                return Err("one of its characters would arrive as a key");
            }
            Ok(w3c::text(&text))
        }
        Act::Key(key) => {
            let code = match key {
                Key::Enter | Key::Search => w3c::ENTER,
                Key::Delete => '\u{e003}',
                Key::Tab | Key::Next => '\u{e004}',
                Key::Escape => '\u{e00c}',
                _ => return Err("the format has only a keyboard's keys"),
            };
            Ok(w3c::keys([code].into_iter()))
        }
        _ => Ok(w3c::touch(&cue.plan()?, hurry)),
    }
}

/// Input sources by id, with lists of one length. The keyboard sorts last, as hurrying needs.
#[derive(Default)]
struct Timeline {
    sources: BTreeMap<String, (Value, Vec<Value>)>,
    ticks: usize,
}

impl Timeline {
    fn pause(&mut self, time: Duration) {
        if !time.is_zero() {
            self.append(json!({"actions": [w3c::finger(0, vec![w3c::pause(time)])]}));
        }
    }

    /// Adds the sources of another request, to begin when all so far have ended.
    fn append(&mut self, mut body: Value) {
        let start = self.ticks;
        for source in body["actions"].as_array_mut().into_iter().flatten() {
            let Value::Array(more) = source["actions"].take() else {
                continue;
            };
            let id = source["id"].as_str().unwrap_or_default().to_owned();
            let (_, list) = (self.sources.entry(id)).or_insert((source.take(), Vec::new()));
            list.resize(start, w3c::pause(Duration::ZERO));
            list.extend(more);
            self.ticks = self.ticks.max(list.len());
        }
    }

    fn to_json(&self) -> String {
        let source = |(source, list): &(Value, Vec<Value>)| {
            let mut source = source.clone();
            source["actions"] = list.clone().into();
            source
        };
        let sources: Vec<Value> = self.sources.values().map(source).collect();
        format!("{:#}\n", json!({"actions": sources}))
    }
}
