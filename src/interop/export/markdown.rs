//! A script → numbered steps with pictures, for an issue.
//!
//! A script's text goes into code spans, where trackers make no links, mentions or markup.

use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::cue::Cue;
use super::flow::{Flow, Gaps};
use super::program::is_unseen;
use super::sketch::sketch;
use super::wording::Style;
use crate::script::{Expectation, FramePath, StepKind};

const MARKDOWN: Style = Style {
    quote: code,
    enter: "<kbd>Enter</kbd>",
    result: "**Result:**",
};

/// What stays as it is in a picture's address.
const ESCAPED: &AsciiSet = &(NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-')).remove(b'_');

/// How many pixels of a page the shorter side of a picture takes.
const SHOWN_SIDE: u32 = 220;

const JPEG_QUALITY: u8 = 85;

pub(super) fn write(flow: &Flow, gaps: &mut Gaps, files: &mut Vec<(String, Vec<u8>)>) -> String {
    let mut text = "### Steps to reproduce\n\n".to_owned();
    if let Some(app) = flow.package() {
        text += &format!("Start {} afresh, then:\n\n", code(app));
    }
    for cue in &flow.cues {
        let Some((number, step)) = cue.step else {
            continue;
        };
        let doubt = match (step.optional, step.inferred) {
            (_, true) => " *(A guess: the recording shows no touch here.)*",
            (true, _) => " *(Optional.)*",
            _ => "",
        };
        text += &format!("{number}. {}{doubt}\n\n", MARKDOWN.sentence(step));
        let frame = match &step.kind {
            StepKind::Expect(Expectation::Frame(frame)) => Some(frame),
            StepKind::Touch(_) | StepKind::Press(_) => step.before.as_ref(),
            _ => step.after.as_ref(),
        };
        match frame.map(|frame| picture(flow, cue, number, frame, files)) {
            Some(Ok(tag)) => {
                text += &format!("{}{tag}\n\n", " ".repeat(number.ilog10() as usize + 3))
            }
            Some(Err(error)) => gaps.change(cue, &format!("it has no picture: {error}")),
            None => {}
        }
    }
    if let Some(screen) = flow.script.screen {
        let (width, height) = (screen.width, screen.height);
        text += &format!("Recorded at {width}×{height} px.\n");
    }
    text
}

fn picture(
    flow: &Flow,
    cue: &Cue,
    number: usize,
    frame: &FramePath,
    files: &mut Vec<(String, Vec<u8>)>,
) -> Result<String, Box<dyn std::error::Error>> {
    let pictures = &flow.options.pictures;
    let screen = frame.load(&pictures.folder)?;
    let path = match &pictures.copies {
        None => pictures.folder.join(frame.as_str()),
        Some(folder) => {
            let way = |path: Vec<_>| {
                let place = |sample: crate::gesture::Sample| cue.fraction(sample.point);
                path.into_iter().map(place).collect()
            };
            let fingers: Vec<_> = cue.contacts().into_iter().flatten().map(way).collect();
            let (name, mut jpeg) = (format!("{number:02}.jpg"), Vec::new());
            JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)
                .encode_image(&sketch(&screen, &fingers))?;
            files.push((name.clone(), jpeg));
            Path::new(folder).join(name)
        }
    };
    let width = SHOWN_SIDE * screen.width().max(1) / screen.width().min(screen.height()).max(1);
    Ok(format!(
        "<img src=\"{}\" width=\"{width}\" alt=\"The screen at step {number}\">",
        utf8_percent_encode(&path.to_string_lossy(), ESCAPED)
    ))
}

/// `text` in a code span on one line.
fn code(text: &str) -> String {
    let show = |c: char| match is_unseen(c) {
        true => c.escape_default().to_string(),
        false => c.to_string(),
    };
    let text: String = text.chars().map(show).collect();
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    // A reader of Markdown takes one space off each end.
    let is_bare = !text.is_empty() && !text.starts_with(['`', ' ']) && !text.ends_with(['`', ' ']);
    let pad = if is_bare { "" } else { " " };
    format!("{fence}{pad}{text}{pad}{fence}")
}
