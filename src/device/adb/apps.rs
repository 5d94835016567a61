//! Installing, starting, closing and resetting an app, and its shortcuts and links.
//!
//! Every command here names one package, so that nothing reaches another app.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use super::connection::{Connection, SCRATCH_FOLDER, words};
use super::{between, complaint};
use crate::device::DeviceError;

/// How long installing may take beyond an ordinary command: Android compiles the app.
const INSTALL_TIME: Duration = Duration::from_secs(180);

/// Where pushed files go, so that file pickers offer them.
const PUSH_FOLDER: &str = "/sdcard/Download";

/// What a launcher sends. With it, a running app comes to the front as it was left.
const LAUNCHER_INTENT: &str = "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER";

/// The package of `app`, which may name an activity or a process too.
pub(super) fn package(app: &str) -> &str {
    app.split(['/', ':']).next().unwrap_or(app)
}

/// Refuses what is neither a package nor `package/activity`.
pub(super) fn check_app_name(app: &str) -> Result<(), DeviceError> {
    let is_name = |name: &str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "._$".contains(c))
    };
    if app.splitn(2, '/').all(is_name) {
        return Ok(());
    }
    Err(DeviceError::Unsupported(format!(
        "{app:?} is not an Android app; give a package such as com.example.notes, or package/activity"
    )))
}

fn main_activity(connection: &mut Connection, app: &str) -> Result<String, DeviceError> {
    check_app_name(app)?;
    if app.contains('/') {
        return Ok(app.to_owned());
    }
    let found = connection.ask(&format!(
        "cmd package resolve-activity --brief {LAUNCHER_INTENT} {}",
        words([app])?
    ))?;
    let activity = found
        .lines()
        .map(str::trim)
        .find(|line| line.starts_with(&format!("{app}/")));
    activity.map(str::to_owned).ok_or_else(|| {
        DeviceError::NotSent(format!(
            "{app} is not installed on {}, or has no single launcher icon; install it, or give package/activity",
            connection.serial()
        ))
    })
}

/// Runs `am start`, which returns once the activity has drawn. The inner error is Android's.
fn start(connection: &mut Connection, arguments: &str) -> Result<Result<(), String>, DeviceError> {
    let reply = connection.run(&format!("am start -W{arguments}"))?;
    let output = reply.text();
    let failed = !reply.succeeded || output.lines().any(|line| line.starts_with("Error"));
    Ok(if failed {
        Err(complaint(&output).to_owned())
    } else {
        Ok(())
    })
}

fn start_main(connection: &mut Connection, options: &str, app: &str) -> Result<(), DeviceError> {
    let activity = main_activity(connection, app)?;
    start(
        connection,
        &format!("{options} -n {}", words([&*activity])?),
    )?
    .map_err(|cause| {
        DeviceError::NotSent(format!(
            "cannot start {activity} ({cause}); check the script's app"
        ))
    })
}

/// Stops `app` and starts it again, returning once it has drawn.
/// `display` is empty, or the option of `am start` that names a display.
pub(crate) fn launch(
    connection: &mut Connection,
    display: &str,
    app: &str,
) -> Result<(), DeviceError> {
    start_main(connection, &format!(" -S{display} {LAUNCHER_INTENT}"), app)
}

/// Starts `app`, or brings it to the front.
pub(super) fn resume(
    connection: &mut Connection,
    display: &str,
    app: &str,
) -> Result<(), DeviceError> {
    start_main(connection, &format!("{display} {LAUNCHER_INTENT}"), app)
}

pub(super) fn close(connection: &mut Connection, app: &str) -> Result<(), DeviceError> {
    connection
        .run(&words(["am", "force-stop", package(app)])?)
        .map(drop)
}

/// Erases the app's data and the permissions it was given.
pub(super) fn reset(connection: &mut Connection, app: &str) -> Result<(), DeviceError> {
    let output = connection.ask(&words(["pm", "clear", package(app)])?)?;
    require_success(
        &output,
        &format!("clear the data of {app}"),
        "check that it is installed",
    )
}

pub(super) fn open_link(
    connection: &mut Connection,
    display: &str,
    app: &str,
    url: &str,
) -> Result<(), DeviceError> {
    // Browsable: a script gets no further into the app than a web page's link would.
    let intent = words([
        "-a",
        "android.intent.action.VIEW",
        "-c",
        "android.intent.category.BROWSABLE",
        "-d",
        url,
        "-p",
        package(app),
    ])?;
    // Android's complaint repeats the URL, which may hold a variable's value.
    start(connection, &format!("{display} {intent}"))?.map_err(|_| {
        DeviceError::Unsupported(format!(
            "{app} does not open this URL; check its intent filters"
        ))
    })
}

/// Starts the shortcut labelled `label` by sending the intents that Android lists for it.
pub(super) fn start_shortcut(
    connection: &mut Connection,
    display: &str,
    app: &str,
    label: &str,
) -> Result<(), DeviceError> {
    let refused = |cause: &str| {
        DeviceError::Unsupported(format!(
            "cannot start the shortcut {label:?} of {app} ({cause}); use an `open` step, or --assist"
        ))
    };
    let dump = connection.ask("dumpsys shortcut")?;
    for intent in shortcut_intents(&dump, package(app), label).map_err(refused)? {
        start(connection, &format!("{display} {}", words(intent)?))?
            .map_err(|cause| refused(&cause))?;
    }
    Ok(())
}

/// The arguments of `am start` for each intent of a shortcut.
pub(super) fn shortcut_intents<'a>(
    dump: &'a str,
    app: &str,
    label: &str,
) -> Result<Vec<Vec<&'a str>>, &'static str> {
    let is_wanted = |entry: &&str| {
        let labelled = |key| {
            between(entry, key, ", resId=").is_some_and(|it| it.eq_ignore_ascii_case(label.trim()))
        };
        between(entry, "packageName=", "\n").is_some_and(|it| it.trim() == app)
            && (labelled("shortLabel=") || labelled("longLabel="))
    };
    let entry =
        (dump.split("ShortcutInfo {").find(is_wanted)).ok_or("it has none with that label")?;
    let listed = between(entry, "intents=[", "\n").ok_or("Android lists no intent for it")?;
    let arguments = |intent: &'a str| {
        let (fields, extras) = intent.split_once(" }/").unwrap_or((intent, ""));
        // The dump shortens URLs and leaves out the types of extras.
        if !extras.starts_with("null") || fields.contains("dat=") {
            return Err("it carries data that Android does not list in full");
        }
        let field = |key| between(fields, key, " ");
        let activity = field("cmp=").filter(|it| package(it) == app);
        let mut arguments = vec!["-n", activity.ok_or("it names no activity of the app")?];
        for (key, option) in [("act=", "-a"), ("flg=", "-f")] {
            arguments.extend(field(key).into_iter().flat_map(|value| [option, value]));
        }
        Ok(arguments)
    };
    listed.split("Intent { ").skip(1).map(arguments).collect()
}

/// Installs or replaces the app in `apk`, keeping its data.
pub(super) fn install(connection: &mut Connection, apk: &Path) -> Result<(), DeviceError> {
    let copy = format!("{SCRATCH_FOLDER}/reenact-{:08x}.apk", fastrand::u32(..));
    let installed = upload(connection, apk, &copy)
        .and_then(|()| connection.run_for(&format!("pm install -r -t -d {copy}"), INSTALL_TIME));
    connection.run(&format!("rm -f {copy}"))?;
    let doing = format!("install {}", apk.display());
    require_success(
        &installed?.text(),
        &doing,
        "check the file, or uninstall the app first",
    )
}

/// Copies `file` into the device's downloads, and has it indexed for galleries and pickers.
pub(super) fn push(connection: &mut Connection, file: &Path) -> Result<(), DeviceError> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let copy = format!("{PUSH_FOLDER}/{name}");
    upload(connection, file, &copy)?;
    let url = url::Url::from_file_path(&copy).expect("the folder is absolute");
    let scan = "android.intent.action.MEDIA_SCANNER_SCAN_FILE";
    connection
        .run(&words(["am", "broadcast", "-a", scan, "-d", url.as_str()])?)
        .map(drop)
}

fn upload(connection: &Connection, file: &Path, copy: &str) -> Result<(), DeviceError> {
    let mut bytes = Vec::new();
    (File::open(file).and_then(|mut it| it.read_to_end(&mut bytes))).map_err(|error| {
        DeviceError::NotSent(format!(
            "cannot read {} ({error}); check the path",
            file.display()
        ))
    })?;
    connection.write_file(copy, &bytes)?.map_err(|cause| {
        DeviceError::NotSent(format!(
            "cannot copy {} to the device ({cause}); check that it has room",
            file.display()
        ))
    })
}

/// `pm` tells how it went in a word, and on old releases not in its exit status.
fn require_success(output: &str, doing: &str, advice: &str) -> Result<(), DeviceError> {
    if output.lines().any(|line| line.trim() == "Success") {
        return Ok(());
    }
    Err(DeviceError::NotSent(format!(
        "cannot {doing} ({}); {advice}",
        complaint(output)
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_starts_only_when_its_whole_intent_is_known_and_stays_in_the_app() {
        let entry = |package, label, intent| {
            format!(
                "ShortcutInfo {{id=a, flags=0x85\n  packageName={package}\n  \
                 shortLabel={label}, resId=0[null]\n  intents=[Intent {{ {intent}]\n"
            )
        };
        let dump = [
            entry("b", "Add", "act=OTHER cmp=b/.Add }/null"),
            entry("a", "Add", "act=VIEW flg=0x1000c000 cmp=a/.Add }/null"),
            entry("a", "Away", "act=VIEW cmp=b/.Add }/null"),
            entry(
                "a",
                "Scan",
                "act=VIEW cmp=a/.Main }/PersistableBundle[{page=2}]",
            ),
        ]
        .concat();
        let intents = |label| shortcut_intents(&dump, "a", label);
        assert_eq!(
            intents("add").unwrap(),
            [["-n", "a/.Add", "-a", "VIEW", "-f", "0x1000c000"]]
        );
        for label in ["Away", "Scan", "Missing"] {
            assert!(intents(label).is_err(), "{label}");
        }
    }
}
