//! `reenact doctor`: what is missing on this computer, and with `--device` on a phone.

use std::io::{Write, stdout};

use reenact::device::adb::{self, Finding, Health};
use reenact::device::chrome;

use super::Answer;

#[derive(clap::Args)]
pub struct Args {
    /// Also test this Android device, or the only one; nothing on it is touched or changed
    #[arg(short, long, value_name = "SERIAL")]
    device: Option<Option<String>>,
    /// The display to test, as `dumpsys display` numbers them
    #[arg(long, value_name = "ID", requires = "device")]
    display: Option<u32>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let options = adb::Options {
        serial: args.device.clone().flatten(),
        display: args.display,
        ..adb::Options::default()
    };
    let mut findings = computer(&options);
    if args.device.is_some() {
        findings.extend(adb::self_test(&options)?);
    }
    let mut out = stdout();
    if args.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&findings)?)?;
    } else {
        for Finding {
            health,
            subject,
            detail,
        } in &findings
        {
            let mark = match health {
                Health::Ok => "ok",
                Health::Note => "note",
                Health::Fail => "FAIL",
            };
            writeln!(out, "{mark:4}  {subject:13}  {detail}")?;
        }
    }
    let failed = findings
        .iter()
        .any(|finding| finding.health == Health::Fail);
    Ok(if failed { Answer::No } else { Answer::Yes })
}

fn computer(options: &adb::Options) -> Vec<Finding> {
    use std::env::consts::{ARCH, OS};

    let version = format!("{} on {OS} {ARCH}", env!("CARGO_PKG_VERSION"));
    let runtime = reenact::vision::runtime_status().map(|_| "loads".into());
    let text = reenact::vision::text::models_status().map(|()| "installed".into());
    let browser = chrome::find_browser().map(|path| path.display().to_string());
    let scrcpy = match adb::find_scrcpy_server(options) {
        Some(path) if path.is_file() => Ok("its server is installed".into()),
        _ => Err(
            "not found; install it for text beyond ASCII, and for pinches on Android 10 and 11"
                .into(),
        ),
    };
    let devices = adb::list_devices(options).map_err(|error| error.to_string());
    // Serials are left out, so that the report can be shared.
    let ready =
        devices.as_ref().ok().map(
            |devices| match devices.iter().find_map(adb::Listed::trouble) {
                Some(trouble) => Err(format!("one {trouble}")),
                None if devices.is_empty() => {
                    Err("none; plug one in with USB debugging on, or start an emulator".into())
                }
                None => Ok(format!("{} ready", devices.len())),
            },
        );
    let mut findings = vec![
        Finding::new("reenact", Ok(version), Health::Fail),
        Finding::new(
            "ONNX Runtime",
            runtime.map_err(|error| error.to_string()),
            Health::Fail,
        ),
        Finding::new(
            "text models",
            text.map_err(|error| error.to_string()),
            Health::Fail,
        ),
        Finding::new(
            "Chromium",
            browser.map_err(|error| error.to_string()),
            Health::Note,
        ),
        Finding::new("scrcpy", scrcpy, Health::Note),
        Finding::new(
            "adb",
            devices.map(|_| "its server answers".into()),
            Health::Fail,
        ),
    ];
    findings.extend(ready.map(|ready| Finding::new("devices", ready, Health::Note)));
    findings
}
