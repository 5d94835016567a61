//! Reads a recording and prints its script.
//!
//! ```sh
//! cargo run --release --example read -- testdata/videos/demo.mp4
//! ```

use std::error::Error;
use std::path::Path;

use reenact::convert::{Conversion, Detector, analyze};

fn main() -> Result<(), Box<dyn Error>> {
    let video = std::env::args().nth(1).ok_or("usage: read VIDEO")?;
    let analysis = analyze(Path::new(&video), Detector::Auto, &|_done, _length| {})?;
    let conversion = Conversion::new(&analysis, None, &|_done, _length| {})?;
    print!("{}", conversion.script.to_yaml());
    Ok(())
}
