//! `reenact export`: a script → a file for another tool.

use std::fs;
use std::io::{Write, stdout};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use reenact::interop::{ExportOptions, Format, Glass, Pictures, Size, export};
use reenact::script::{Script, StepKind};

use super::Answer;

#[derive(clap::Args)]
pub struct Args {
    /// The script
    script: PathBuf,
    /// The format
    #[arg(long, value_name = "FORMAT")]
    to: Format,
    /// When the exported test passes: while the script's symptom shows, or once it is gone
    #[arg(long, value_name = "RESULT", default_value = "reproduced", value_parser = ["reproduced", "fixed"])]
    expect: String,
    /// For w3c, reran and v2s: the target's size, unturned; for a page, in CSS pixels [default: the script's]
    #[arg(long, value_name = "WxH")]
    screen: Option<Size>,
    /// For reran: how many values the touchscreen's axes take [default: the screen's pixels]
    #[arg(long, value_name = "WxH")]
    axes: Option<Size>,
    /// For reran: the N of the touchscreen's /dev/input/eventN [default: 1]
    #[arg(long, value_name = "N")]
    input_device: Option<u8>,
    #[command(flatten)]
    destination: Destination,
}

/// Where a command's one result goes.
#[derive(clap::Args)]
pub(super) struct Destination {
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

impl Destination {
    /// Refuses to replace `source`, or anything else unasked.
    pub(super) fn check(&self, source: &Path) -> anyhow::Result<()> {
        let Some(path) = &self.output else {
            return Ok(());
        };
        let real = path.canonicalize();
        ensure!(
            !real.is_ok_and(|real| source.canonicalize().is_ok_and(|source| source == real)),
            "{} is the input itself; choose another name",
            path.display()
        );
        self.check_free(path)
    }

    fn check_free(&self, path: &Path) -> anyhow::Result<()> {
        ensure!(
            self.force || path.symlink_metadata().is_err(),
            "{} exists; add --force to replace it, or choose another name",
            path.display()
        );
        Ok(())
    }

    /// Writes `text` to the file and prints its name, or prints `text`.
    pub(super) fn write(&self, text: &str) -> anyhow::Result<()> {
        let Some(path) = &self.output else {
            return Ok(stdout().write_all(text.as_bytes())?);
        };
        save(path, text.as_bytes())?;
        Ok(writeln!(stdout(), "{}", path.display())?)
    }
}

fn save(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let script = Script::load(&args.script)?;
    args.destination.check(&args.script)?;
    let fixed = args.expect == "fixed";
    let mut required = script.steps.iter().filter(|step| !step.optional);
    ensure!(
        !fixed || required.any(|step| matches!(step.kind, StepKind::Expect(_))),
        "--expect fixed needs a symptom; add an `expect` step to {}",
        args.script.display()
    );
    let output = args.destination.output.as_ref();
    let copies = output.map(|path| path.with_extension("pictures"));
    let name = args
        .script
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    let options = ExportOptions {
        name: name.trim_end_matches(".replay").to_owned(),
        fixed,
        glass: Glass {
            screen: args.screen,
            axes: args.axes,
            ..Glass::default()
        },
        input_device: args.input_device,
        pictures: Pictures {
            folder: args.script.parent().unwrap_or(Path::new("")).to_owned(),
            copies: (copies.as_deref().and_then(Path::file_name))
                .map(|name| name.to_string_lossy().into_owned()),
        },
    };
    let exported = export(&script, args.to, &options);
    if let Some(folder) = copies.filter(|_| !exported.pictures.is_empty()) {
        args.destination.check_free(&folder)?;
        for (name, jpeg) in &exported.pictures {
            save(&folder.join(name), jpeg)?;
        }
    }
    for note in &exported.notes {
        eprintln!("{}: {note}", args.script.display());
    }
    args.destination.write(&exported.text)?;
    if let Some(path) = output.filter(|_| args.to == Format::Adb) {
        let mode = path.metadata()?.permissions().mode();
        fs::set_permissions(path, fs::Permissions::from_mode(mode | 0o100))?;
    }
    Ok(Answer::Yes)
}
