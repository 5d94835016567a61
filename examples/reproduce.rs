//! Reads a recording, prints its script and replays it.
//!
//! ```sh
//! cargo run --release --example reproduce -- testdata/videos/demo.mp4 chrome:testdata/app/index.html
//! ```

use std::error::Error;
use std::path::Path;

use reenact::convert::{Conversion, Detector, analyze};
use reenact::device::{self, OpenOptions};
use reenact::replay::{Options, Replay};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let video = arguments.next().ok_or("usage: reproduce VIDEO [TARGET]")?;

    let analysis = analyze(Path::new(&video), Detector::Auto, &|_done, _length| {})?;
    let script = Conversion::new(&analysis, None, &|_done, _length| {})?.script;
    print!("{}", script.to_yaml());

    let mut target = device::open(arguments.next().as_deref(), &OpenOptions::default())?;
    let result = Replay::new(&script, Options::default())?.run(target.as_mut(), |_step| {})?;
    let summary = reenact::replay::Summary {
        script: video,
        wanted: Default::default(),
        source: script.to_yaml(),
        targets: vec![reenact::replay::TargetResult::of(
            result.device.name.clone(),
            vec![result],
            None,
        )],
    };
    reenact::report::write_text(&summary, &mut std::io::stdout())?;
    Ok(())
}
