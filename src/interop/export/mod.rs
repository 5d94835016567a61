//! A script → a file for another tool, and a list of what that file cannot say.
//!
//! No export holds the value of a variable, not even the script's own default.

mod adb;
mod code;
mod cue;
mod flow;
mod maestro;
mod markdown;
mod program;
mod reran;
mod sketch;
mod v2s;
mod w3c;
mod wording;

use std::path::PathBuf;

use super::Glass;
use crate::script::Script;
use flow::{Flow, Gaps};
pub use wording::sentence;

/// What a script can be exported to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A Maestro flow
    Maestro,
    /// A pytest file for Appium, or any other WebDriver server
    Appium,
    /// A UI Automator test in Kotlin
    Uiautomator,
    /// The body of one W3C WebDriver "Perform Actions" request
    W3c,
    /// A shell script that drives adb and scales itself to the device
    Adb,
    /// A trace for RERAN's replayer
    Reran,
    /// V2S's detected_actions.json
    V2s,
    /// Numbered steps with pictures, for an issue
    Markdown,
}

/// How to export. Build it with `..ExportOptions::default()`.
#[derive(Debug, Clone, Default)]
pub struct ExportOptions {
    /// What to call the test.
    pub name: String,
    /// Whether the test passes when the symptom is gone, rather than when it shows.
    pub fixed: bool,
    /// The target of the formats that hold pixels. By default, the recorded screen.
    pub glass: Glass,
    /// For RERAN, the N of the touchscreen's `/dev/input/eventN`.
    pub input_device: Option<u8>,
    /// For Markdown, where the pictures come from and go.
    pub pictures: Pictures,
}

/// Where Markdown's pictures come from and go.
#[derive(Debug, Clone, Default)]
pub struct Pictures {
    /// The script's folder.
    pub folder: PathBuf,
    /// The name of a folder beside the document, for copies with the touch drawn.
    /// Without one, the document links to the script's own frames.
    pub copies: Option<String>,
}

/// A script in another format.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Exported {
    /// The file's contents.
    pub text: String,
    /// One line for each thing that was left out, changed or assumed.
    pub notes: Vec<String>,
    /// The pictures that the text refers to, by their names within [`Pictures::copies`].
    pub pictures: Vec<(String, Vec<u8>)>,
}

/// Writes `script` in `format`.
pub fn export(script: &Script, format: Format, options: &ExportOptions) -> Exported {
    let flow = Flow::new(script, options);
    let (gaps, mut pictures) = (&mut Gaps::default(), Vec::new());
    let text = match format {
        Format::Maestro => maestro::write(&flow, gaps),
        Format::Appium => code::Language::Python.write(&flow, gaps),
        Format::Uiautomator => code::Language::Kotlin.write(&flow, gaps),
        Format::W3c => w3c::write(&flow, gaps),
        Format::Adb => adb::write(&flow, gaps),
        Format::Reran => reran::write(&flow, gaps),
        Format::V2s => v2s::write(&flow, gaps),
        Format::Markdown => markdown::write(&flow, gaps, &mut pictures),
    };
    Exported {
        text,
        notes: std::mem::take(&mut gaps.0),
        pictures,
    }
}
