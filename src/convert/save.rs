//! Writes a script and its key frames: all of it, or nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use rayon::prelude::*;

use super::{Conversion, Progress, WriteError};
use crate::picture::to_webp;
use crate::script::{Expectation, FramePath, Script, StepKind};

const SUFFIX: &str = ".replay.yaml";
/// The key frames that are held and encoded side by side: at most 3.5 MB each.
const ENCODED_AT_ONCE: usize = 8;

/// Where the script of `video` goes in `folder`: `NAME.replay.yaml`.
pub fn script_path(video: &Path, folder: &Path) -> PathBuf {
    folder.join(format!(
        "{}{SUFFIX}",
        video.file_stem().unwrap_or_default().to_string_lossy()
    ))
}

/// The name of the folder for a script's key frames, which lies beside it.
fn frames_name(script: &Path) -> String {
    let stem = script.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.strip_suffix(".replay").unwrap_or(&stem);
    // Scripts travel between systems, so their paths avoid what any system reads specially.
    format!(
        "{}.frames",
        name.replace(|c: char| c.is_control() || "\\:".contains(c), "_")
    )
}

/// What an expected frame is called until it is saved.
pub(super) fn unsaved_frame() -> FramePath {
    "not-saved.webp".parse().expect("a plain name")
}

/// Refuses a script's path when it, or its frames folder, is taken.
pub fn check_free(script: &Path) -> Result<(), WriteError> {
    let paths = [
        script.to_owned(),
        script.with_file_name(frames_name(script)),
    ];
    paths
        .into_iter()
        .find(|path| path.symlink_metadata().is_ok())
        .map_or(Ok(()), |path| Err(WriteError::Exists(path)))
}

/// A scratch folder beside `path`, from which a rename cannot cross file systems.
pub(super) fn scratch_beside(path: &Path, video: &Path) -> Result<tempfile::TempDir, WriteError> {
    if path
        .canonicalize()
        .is_ok_and(|path| video.canonicalize().is_ok_and(|video| video == path))
    {
        return Err(WriteError::IsSource(path.to_owned()));
    }
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)
        .and_then(|()| {
            tempfile::Builder::new()
                .prefix(".reenact-")
                .tempdir_in(folder)
        })
        .map_err(|error| WriteError::Io(path.to_owned(), error))
}

impl Conversion<'_> {
    /// Writes the script to `path` and its key frames to `NAME.frames/` beside it.
    /// With `force`, an earlier script and its numbered frames are replaced; other files stay.
    pub fn save(
        &mut self,
        path: &Path,
        force: bool,
        progress: Progress<'_>,
    ) -> Result<(), WriteError> {
        if !force {
            check_free(path)?;
        }
        let failed = |error| WriteError::Io(path.to_owned(), error);
        let (scratch, folder) = (
            scratch_beside(path, &self.analysis.video)?,
            frames_name(path),
        );
        let mut wanted: BTreeMap<Duration, Vec<String>> = BTreeMap::new();
        for (index, (step, times)) in self.script.steps.iter_mut().zip(&self.moments).enumerate() {
            let Some(times) = times else { continue };
            for (time, slot, word) in [
                (times[0], &mut step.before, "before"),
                (times[1], &mut step.after, "after"),
            ] {
                let name = format!("{:02}-{word}.webp", index + 1);
                let inside = format!("{folder}/{name}").parse::<FramePath>();
                *slot = Some(inside.map_err(|error| failed(io::Error::other(error)))?);
                wanted.entry(time).or_default().push(name);
            }
            if let (StepKind::Expect(Expectation::Frame(frame)), Some(after)) =
                (&mut step.kind, &step.after)
            {
                frame.clone_from(after);
            }
        }
        for batch in Vec::from_iter(&wanted).chunks(ENCODED_AT_ONCE) {
            let mut pictures = Vec::new();
            for &(&time, names) in batch {
                progress(time, Some(self.analysis.seen.length));
                pictures.push((self.film.screen(time)?, names));
            }
            let written = pictures.par_iter().try_for_each(|(picture, names)| {
                let bytes = to_webp(picture)?;
                (names.iter()).try_for_each(|name| fs::write(scratch.path().join(name), &*bytes))
            });
            written.map_err(failed)?;
        }
        let draft = scratch.path().join("script");
        fs::write(&draft, self.script.to_yaml()).map_err(failed)?;
        if !force {
            check_free(path)?;
        }
        let names = wanted.values().flatten();
        replace_frames(scratch.path(), names, &path.with_file_name(folder)).map_err(failed)?;
        fs::rename(draft, path).map_err(failed)
    }
}

/// Writes `script`, whose frames lie in `folder`, to `path`, with copies of those in `NAME.frames/`.
/// An earlier script and its numbered frames are replaced. A frame that cannot be read is left out.
pub fn save_copy(script: &Script, folder: &Path, path: &Path) -> Result<(), WriteError> {
    let failed = |error| WriteError::Io(path.to_owned(), error);
    let (scratch, frames) = (scratch_beside(path, folder)?, frames_name(path));
    let (mut script, mut names) = (script.clone(), Vec::new());
    for (number, step) in (1..).zip(&mut script.steps) {
        let mut copy = |frame: &FramePath, word: &str| -> Option<io::Result<FramePath>> {
            let ending = Path::new(frame.as_str()).extension().unwrap_or_default();
            let name = format!("{number:02}-{word}.{}", ending.to_string_lossy());
            let written = fs::write(scratch.path().join(&name), frame.read(folder).ok()?);
            let inside = format!("{frames}/{name}").parse().map_err(io::Error::other);
            names.push(name);
            Some(written.and(inside))
        };
        if let StepKind::Expect(Expectation::Frame(frame)) = &mut step.kind
            && let Some(copied) = copy(frame, "expected")
        {
            *frame = copied.map_err(failed)?;
        }
        for (slot, word) in [(&mut step.before, "before"), (&mut step.after, "after")] {
            *slot = slot
                .as_ref()
                .and_then(|frame| copy(frame, word))
                .transpose()
                .map_err(failed)?;
        }
    }
    let draft = scratch.path().join("script");
    fs::write(&draft, script.to_yaml()).map_err(failed)?;
    if !names.is_empty() {
        replace_frames(scratch.path(), names.iter(), &path.with_file_name(frames))
            .map_err(failed)?;
    }
    fs::rename(draft, path).map_err(failed)
}

fn replace_frames<'a>(
    from: &Path,
    mut names: impl Iterator<Item = &'a String>,
    to: &Path,
) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(to)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if let Some((number, "before.webp" | "after.webp" | "expected.webp")) = name.split_once('-')
            && number.parse::<u32>().is_ok()
        {
            fs::remove_file(entry.path())?;
        }
    }
    names.try_for_each(|name| fs::rename(from.join(name), to.join(name)))
}
