//! Two builds of an app → the activities whose code differs.

mod code;
mod dex;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use dex::Class;
pub use dex::Dex;

/// The most bytes of code that are read from one APK. The largest apps have a third of it.
const MOST_BYTES: u64 = 512 << 20;
/// A change counts for the activities that reach it through this many classes at most.
const MOST_HOPS: usize = 3;

/// Why an APK's code could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read the code in {} ({}); give an APK as it is installed", .0.display(), .1)]
pub struct ApkError(PathBuf, String);

fn read(apk: &Path) -> Result<BTreeMap<String, Class>, Box<dyn std::error::Error>> {
    let (mut archive, mut classes, mut room) = (
        zip::ZipArchive::new(File::open(apk)?)?,
        BTreeMap::new(),
        MOST_BYTES,
    );
    let names = std::iter::once("classes.dex".to_owned())
        .chain((2..).map(|number| format!("classes{number}.dex")));
    for name in names {
        let mut bytes = Vec::new();
        match archive.by_name(&name) {
            Err(zip::result::ZipError::FileNotFound) if room < MOST_BYTES => break,
            file => room -= file?.take(room).read_to_end(&mut bytes)? as u64,
        };
        if room == 0 {
            return Err(format!("it has over {} MB", MOST_BYTES >> 20).into());
        }
        classes.extend(
            Dex::parse(&bytes)
                .ok_or(format!("{name} is damaged"))?
                .classes,
        );
    }
    Ok(classes)
}

/// The class that an inner class or a lambda was written in.
fn outer(name: &str) -> &str {
    name.split('$').next().unwrap_or(name)
}

/// The activities of the `new` APK in which a method differs from the `old` one's, or, for a changed
/// class that is no activity, the nearest that use it. Class names must not be obfuscated anew.
pub fn changed_activities(old: &Path, new: &Path) -> Result<Vec<String>, ApkError> {
    let [old, new] = [old, new]
        .map(|apk| read(apk).map_err(|error| ApkError(apk.to_owned(), error.to_string())));
    let (old, new) = (old?, new?);
    let is_activity = |name: &str| {
        let parents =
            std::iter::successors(new.get(name), |class| new.get(&class.parent)).take(new.len());
        parents
            .last()
            .is_some_and(|root| root.parent.ends_with("Activity"))
    };
    let mut users = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (name, class) in &new {
        for used in class.uses.iter().chain([&class.parent]) {
            users.entry(outer(used)).or_default().insert(outer(name));
        }
    }
    let differs = |(name, class): &(&String, &Class)| {
        old.get(*name)
            .is_none_or(|was| was.methods != class.methods)
    };
    let mut reached: BTreeSet<&str> = new
        .iter()
        .filter(differs)
        .map(|(name, _)| outer(name))
        .collect();
    let mut edge = reached.clone();
    for _ in 0..MOST_HOPS {
        let beyond = edge
            .iter()
            .filter(|name| !is_activity(name))
            .filter_map(|name| users.get(name));
        edge = beyond
            .flatten()
            .copied()
            .filter(|user| reached.insert(user))
            .collect();
    }
    Ok(reached
        .into_iter()
        .filter(|name| is_activity(name))
        .map(str::to_owned)
        .collect())
}
