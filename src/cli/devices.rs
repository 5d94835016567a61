//! `reenact devices`: the targets that `--device` can name.

use reenact::device::adb;

use super::Answer;

#[derive(clap::Args)]
pub struct Args {
    /// Print the Android devices as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let devices = adb::list_devices(&adb::Options::default())?;
    if args.json {
        println!("{}", serde_json::to_string_pretty(&devices)?);
        return Ok(Answer::Yes);
    }
    let width = devices.iter().map(|device| device.serial.len()).max();
    for device in &devices {
        let detail = device.trouble().or_else(|| device.model.clone());
        let (serial, width) = (&device.serial, width.unwrap_or(0));
        println!("{serial:width$}  {}", detail.as_deref().unwrap_or("ready"));
    }
    if devices.is_empty() {
        eprintln!(
            "No Android device is attached. Plug one in with USB debugging on, or start an emulator."
        );
    }
    eprintln!("--device also takes chrome:URL and webdriver:URL.");
    Ok(Answer::Yes)
}
