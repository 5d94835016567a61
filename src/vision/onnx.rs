//! Runs the embedded networks on Microsoft's ONNX Runtime, which is loaded when first needed.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use multiversion::multiversion;
use ndarray::ArrayD;
use ort::environment::Environment;
use ort::session::Session;
use ort::value::TensorRef;

use crate::picture::{Area, Plane};

/// Why a network could not run.
#[derive(Debug, Clone, thiserror::Error)]
pub enum ModelError {
    /// The library is missing or unusable.
    #[error(
        "ONNX Runtime did not load ({0}); run scripts/setup, or set ORT_DYLIB_PATH to the library"
    )]
    Runtime(String),
    /// The text models are not where they belong.
    #[error(
        "a text model is missing ({0}); run scripts/setup, or set REENACT_TEXT_MODELS to their folder"
    )]
    Text(String),
    /// The library refused a network or its input.
    #[error("ONNX Runtime failed: {0}")]
    Inference(String),
}

impl<R> From<ort::Error<R>> for ModelError {
    fn from(error: ort::Error<R>) -> Self {
        Self::Inference(error.to_string())
    }
}

/// Loads ONNX Runtime, once, and returns the library's path.
pub fn runtime_status() -> Result<&'static Path, ModelError> {
    Ok(&runtime()?.0)
}

fn runtime() -> Result<&'static (PathBuf, Environment), ModelError> {
    static LOADED: LazyLock<Result<(PathBuf, Environment), ModelError>> =
        LazyLock::new(load_runtime);
    LOADED.as_ref().map_err(Clone::clone)
}

/// The variable that, as `1`, keeps ONNX Runtime from reporting to its makers. It is set when the
/// runtime is first needed; setting it before any thread starts is safer.
pub const NO_TELEMETRY: &str = "ORT_DISABLE_TELEMETRY";

/// The folder of the runtime and the text models: a package's, beside its `bin`, or else the user's.
/// It is never relative, since the working folder may be a stranger's.
pub(super) fn installed() -> PathBuf {
    let packaged = || {
        Some(
            std::env::current_exe()
                .ok()?
                .parent()?
                .parent()?
                .join("lib/reenact"),
        )
    };
    (packaged().filter(|it| it.is_dir())).unwrap_or_else(|| {
        dirs::data_dir()
            .unwrap_or("/usr/lib".into())
            .join("reenact")
    })
}

fn load_runtime() -> Result<(PathBuf, Environment), ModelError> {
    // The runtime stores a device id and starts its uploader as it loads, before it can be told not to.
    if std::env::var_os(NO_TELEMETRY).is_none_or(|it| it != "1") {
        // SAFETY: Rust's own reads are locked against this. A program whose C code reads the
        // environment on other threads sets the variable before it starts them, as ours does.
        unsafe { std::env::set_var(NO_TELEMETRY, "1") };
    }
    let library = || installed().join(format!("lib/{DLL_PREFIX}onnxruntime{DLL_SUFFIX}"));
    let path = std::env::var_os("ORT_DYLIB_PATH").map_or_else(library, PathBuf::from);
    let environment =
        ort::init_from(&path).map_err(|error| ModelError::Runtime(error.to_string()))?;
    Ok((path, environment.with_telemetry(false).build()?))
}

/// A network with one input and one output, which runs on the calling thread.
pub struct Network(Session);

impl Network {
    /// Prepares a network from the bytes of its ONNX file.
    pub fn load(onnx: &[u8]) -> Result<Self, ModelError> {
        // Input shapes change from call to call, so a remembered memory pattern would never be reused.
        let mut builder = Session::builder(&runtime()?.1)?
            .with_intra_threads(1)?
            .with_memory_pattern(false)?;
        Ok(Self(builder.commit_from_memory(onnx)?))
    }

    /// What the network's file says under `key`.
    pub fn metadata(&self, key: &str) -> Result<Option<String>, ModelError> {
        Ok(self.0.metadata()?.custom(key))
    }

    /// The output for an input of batch × channel × row × column.
    pub fn run(&mut self, shape: [usize; 4], input: &[f32]) -> Result<ArrayD<f32>, ModelError> {
        let outputs = self
            .0
            .run(ort::inputs![TensorRef::from_array_view((shape, input))?])?;
        Ok(outputs[0].try_extract_array::<f32>()?.to_owned())
    }

    /// The output for one picture whose channels are `area` of each plane.
    pub fn run_on(&mut self, planes: &[&Plane], area: Area) -> Result<ArrayD<f32>, ModelError> {
        let mut input = Vec::with_capacity(planes.len() * area.size());
        planes
            .iter()
            .for_each(|plane| append_area(plane, area, &mut input));
        self.run([1, planes.len(), area.height(), area.width()], &input)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn append_area(plane: &Plane, area: Area, out: &mut Vec<f32>) {
    for y in area.top..area.bottom {
        out.extend(
            plane.row(y)[area.left..area.right]
                .iter()
                .map(|&pixel| f32::from(pixel)),
        );
    }
}
