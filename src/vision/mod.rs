//! What is in one picture, or in the difference between two.

pub mod bars;
pub mod change;
mod onnx;
mod ops;
pub mod scroll;
pub mod surround;
pub mod text;

pub use onnx::{ModelError, Network, runtime_status};
