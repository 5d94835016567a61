//! What the commands that read a video share: the detector's flag, progress bars and notices.

use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Context;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use reenact::convert::{self, Analysis, Conversion, DOUBTFUL_BELOW, Detector, Indicator, Progress};
use reenact::script::StepKind;

/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// All bars, so that videos read side by side do not write over each other.
pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// What to do about a video without touches.
pub const NO_TOUCHES: &str = "no touches found; turn on \"Show taps\" (Settings > System > Developer options), \
     record the entire screen rather than one app, and try again";

type Reader = fn(&Path, Detector, Progress<'_>) -> Result<Analysis, convert::DetectError>;

#[derive(clap::Args, Default)]
pub struct VideoArgs {
    /// How to look for the touch dot
    #[arg(long, value_enum, default_value_t, env = "REENACT_DETECTOR")]
    pub detector: Detector,
}

impl VideoArgs {
    /// Reads a video, with a progress bar, and says what its user should know about it.
    pub fn analyze(&self, video: &Path) -> anyhow::Result<Analysis> {
        self.read(video, convert::analyze)
    }

    /// The same, where no script is to be made.
    pub fn skim(&self, video: &Path) -> anyhow::Result<Analysis> {
        self.read(video, convert::skim)
    }

    fn read(&self, video: &Path, how: Reader) -> anyhow::Result<Analysis> {
        let analysis = with_bar("Reading", video, |progress| {
            how(video, self.detector, progress)
        })
        .with_context(|| video.display().to_string())?;
        if let Some(at) = analysis.seen.broke_off {
            notice(
                video,
                &format!(
                    "the file breaks off at {:.2} s; using what comes before",
                    at.as_secs_f32()
                ),
            );
        }
        if let (Detector::Auto, Err(error)) = (self.detector, reenact::vision::runtime_status()) {
            notice(
                video,
                &format!("used the template, which is less accurate: {error}"),
            );
        }
        Ok(analysis)
    }
}

/// Works out what the reporter meant, with a progress bar.
pub fn understand<'a>(analysis: &'a Analysis, app: Option<&str>) -> anyhow::Result<Conversion<'a>> {
    with_bar("Writing the steps of", &analysis.video, |progress| {
        Conversion::new(analysis, app, progress)
    })
    .with_context(|| analysis.video.display().to_string())
}

/// Runs `work` on a video with a bar on stderr, when that is a terminal and the work is long.
pub fn with_bar<T>(verb: &str, video: &Path, work: impl FnOnce(Progress<'_>) -> T) -> T {
    let (start, bar) = (Instant::now(), std::cell::OnceCell::new());
    let result = work(&|done, length| {
        if start.elapsed() > PATIENCE {
            let bar = bar.get_or_init(|| {
                let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta}");
                let bar =
                    ProgressBar::no_length().with_style(style.expect("the template is valid"));
                BARS.add(bar.with_message(format!("{verb} {}", video.display())))
            });
            bar.set_length(length.unwrap_or(done * 2).as_millis() as u64);
            bar.set_position(done.as_millis() as u64);
        }
    });
    bar.get().inspect(|bar| bar.finish_and_clear());
    result
}

/// One line on stderr about a video.
pub fn notice(video: &Path, text: &str) {
    BARS.suspend(|| eprintln!("{}: {text}", video.display()));
}

/// Lists what was left out of a script, and the steps that deserve a look.
pub fn report_doubts(analysis: &Analysis, conversion: &Conversion<'_>) {
    let say = |text: String| notice(&analysis.video, &text);
    if analysis.indicator == Indicator::None {
        say(
            "shows no touch indicator, so its steps are guesses; \"Show taps\" gives exact ones"
                .into(),
        );
    }
    if let Some(error) = &conversion.unread {
        say(format!(
            "no text was read, so labels and dialogs are missing: {error}"
        ));
    }
    if conversion.wants_app {
        say(
            "starts or closes an app; add --app PACKAGE, so that this works on any launcher".into(),
        );
    }
    for (index, step) in conversion.script.steps.iter().enumerate() {
        let doubt = match step.confidence {
            _ if step.kind == StepKind::Unexplained => "no touch was seen".into(),
            Some(confidence) if confidence < DOUBTFUL_BELOW => {
                format!("confidence {confidence:.2}")
            }
            _ => continue,
        };
        let at = step.time.unwrap_or_default().as_secs_f32();
        say(format!(
            "check step {} at {at:.2} s: {step} ({doubt})",
            index + 1
        ));
    }
    for gesture in analysis
        .gestures
        .iter()
        .filter(|gesture| gesture.on_recorder)
    {
        let at = gesture.down().at.as_secs_f32();
        say(format!(
            "left out the {} at {at:.2} s, which works the screen recorder",
            gesture.kind
        ));
    }
}
