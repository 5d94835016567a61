//! A key frame's path → its picture, never from outside the script's folder.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::picture::Picture;

/// Twice an uncompressed 4K screen.
const MOST_BYTES: u64 = 64 << 20;

/// A path below the script's folder, with `/` between its parts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FramePath(String);

/// Why a key frame could not be read.
#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    /// It is missing or cannot be opened.
    #[error("cannot open the frame {0:?} ({1}); keep the frames folder beside the script")]
    Open(String, io::Error),
    /// It is a link that leaves the folder, or no plain file.
    #[error(
        "the frame {0:?} is not a plain file inside the script's folder; copy the picture there"
    )]
    Outside(String),
    /// It is no picture, or too large a one.
    #[error("the frame {0:?} is not a WebP, PNG or JPEG picture of at most 8192 px a side ({1})")]
    Decode(String, image::ImageError),
}

impl FramePath {
    /// The path as a script spells it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The file that this names in `folder`, with links followed and checked.
    pub fn resolve(&self, folder: &Path) -> Result<PathBuf, FrameError> {
        let real = |path: PathBuf| {
            path.canonicalize()
                .map_err(|error| FrameError::Open(self.0.clone(), error))
        };
        // The parent of a bare file name is the empty path, which only exists joined to ".".
        let folder = real(Path::new(".").join(folder))?;
        let file = real(folder.join(&self.0))?;
        if file.starts_with(&folder) && file.is_file() {
            Ok(file)
        } else {
            Err(FrameError::Outside(self.0.clone()))
        }
    }

    /// Reads the picture from `folder`, which is the script's.
    pub fn load(&self, folder: &Path) -> Result<Picture, FrameError> {
        self.decode(&self.read(folder)?)
    }

    /// The bytes of its file in `folder`. One that is too large for a picture is cut short.
    pub(crate) fn read(&self, folder: &Path) -> Result<Vec<u8>, FrameError> {
        let mut bytes = Vec::new();
        File::open(self.resolve(folder)?)
            .and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes))
            .map_err(|error| FrameError::Open(self.0.clone(), error))?;
        Ok(bytes)
    }

    /// The picture in the `bytes` of its file.
    pub(crate) fn decode(&self, bytes: &[u8]) -> Result<Picture, FrameError> {
        crate::picture::decode(io::Cursor::new(bytes))
            .map_err(|error| FrameError::Decode(self.0.clone(), error))
    }
}

impl FromStr for FramePath {
    type Err = String;

    fn from_str(path: &str) -> Result<Self, String> {
        let names_a_drive = path.get(1..3) == Some(":/");
        if path.contains('\\') {
            Err(format!(
                "the frame {path:?} has a backslash; put / between folders"
            ))
        } else if names_a_drive || path.split('/').any(|part| matches!(part, "" | "..")) {
            Err(format!(
                "the frame {path:?} must lie below the script's folder, as bug.frames/01.webp does"
            ))
        } else {
            Ok(Self(path.to_owned()))
        }
    }
}
