//! Scripts to and from other tools' formats.
//!
//! ```
//! use reenact::interop::{ExportOptions, Format, Glass, export, import};
//!
//! let trace = "5\n0\n1,3,0,540\n0\n1,3,1,600\n0\n1,1,330,1\n0\n1,0,0,0\n60000000\n1,1,330,0\n";
//! let glass = Glass { screen: "1080x2400".parse().ok(), ..Glass::default() };
//! let script = import(trace.as_bytes(), glass)?.script;
//! let flow = export(&script, Format::Maestro, &ExportOptions::default());
//! assert!(flow.text.contains(r#"tapOn: {point: "50%,25%"}"#));
//! # Ok::<(), reenact::interop::ImportError>(())
//! ```

mod export;
mod glass;
mod import;
mod v2s;

pub use export::{ExportOptions, Exported, Format, Pictures, export, sentence};
pub use glass::{Glass, Size};
pub(crate) use import::contacts::Decoder;
pub(crate) use import::getevent::parse_line as parse_getevent_line;
pub use import::{ImportError, Imported, import};
