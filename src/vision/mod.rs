//! What is in one picture, or in the difference between two.

pub mod bars;
pub mod change;
mod crosshair;
pub(crate) mod dp;
mod edges;
mod group;
mod keyboard;
pub(crate) mod look;
mod node;
mod onnx;
pub(crate) mod ops;
mod scene;
pub mod scroll;
pub(crate) mod slider;
pub mod surround;
pub mod text;
pub(crate) mod tiles;
pub(crate) mod widget;

pub use node::Node;
pub use onnx::{ModelError, NO_TELEMETRY, Network, runtime_status};
pub(crate) use scene::{Element, is_textured};
pub use scene::{Mark, Scene};
pub use widget::Widget;
