//! A request's body → a stored file, within the limits on size, time and rate.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use axum::Json;
use futures::TryStreamExt;
use object_store::buffered::BufWriter;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::io::AsyncWriteExt;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::call::{Call, SILENCE, invalid};
use crate::intake::Service;
use crate::intake::error::{IntakeError, Result};
use crate::intake::store::files::{self, WRITING_SECONDS};
use crate::intake::store::one_line;
use crate::intake::store::projects::{self, APK};
use crate::intake::store::reports::{self, LONGEST_TITLE, Receipt, UPLOAD};
use crate::intake::store::tokens::Caller;

const HOUR: Duration = Duration::from_secs(3600);
/// Uploads in progress. Each holds up to 16 MB of memory.
const AT_ONCE: usize = 64;
const LARGEST_APK: u64 = 1_000_000_000;
/// The bytes that tell a file's kind.
const HEAD: usize = 12;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct About {
    /// What went wrong, in up to 500 characters.
    #[serde(default)]
    title: String,
}

#[derive(PartialEq, Eq, Hash, Clone)]
enum Sender {
    Address(IpAddr),
    Project(String),
}

/// Counts this process's uploads.
pub struct Gate {
    begun: Mutex<HashMap<Sender, VecDeque<Instant>>>,
    room: Semaphore,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            begun: Mutex::default(),
            room: Semaphore::new(AT_ONCE),
        }
    }
}

impl Gate {
    /// Counts an upload against each of `quotas`, unless one is used up.
    fn pass(&self, quotas: &[(Sender, u32)], now: Instant) -> Result<()> {
        let mut begun = self.begun.lock().expect("counting does not panic");
        begun.retain(|_, times| {
            times.drain(..times.partition_point(|time| *time + HOUR <= now));
            !times.is_empty()
        });
        for (sender, most) in quotas {
            let times = begun.get(sender);
            if times.map_or(0, VecDeque::len) >= *most as usize {
                let oldest = times.map_or(now, |times| times[0]);
                return Err(IntakeError::TooMany((oldest + HOUR - now).as_secs() + 1));
            }
        }
        for (sender, _) in quotas {
            begun.entry(sender.clone()).or_default().push_back(now);
        }
        Ok(())
    }
}

/// One IPv6 customer has a whole /64.
fn household(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

/// Answers only once the file and its job are on disk.
pub async fn post_video(call: Call) -> Result<Json<Receipt>> {
    let (limits, project) = (call.front.site.limits, &call.project().name);
    let title = one_line("title", &call.query::<About>()?.title, LONGEST_TITLE)?;
    let mut quotas = vec![(Sender::Project(project.clone()), limits.per_project)];
    if matches!(call.caller, Caller::Visitor(_)) {
        quotas.push((Sender::Address(household(call.address)), limits.per_address));
    }
    let gate = &call.front.gate;
    let _room = (gate.room.try_acquire()).map_err(|_| IntakeError::TooMany(60))?;
    gate.pass(&quotas, Instant::now())?;
    let parcel = receive(&call, UPLOAD, limits.megabytes * 1_000_000, check_video).await?;
    let receipt = reports::create(call.db(), project, &title, &parcel, limits.seconds).await;
    if receipt.is_err() {
        call.front.service.files.abandon(call.db(), &parcel).await;
    }
    receipt.map(Json)
}

pub async fn put_apk(call: Call) -> Result<()> {
    let check = |head: &[u8]| match head.starts_with(b"PK\x03\x04") {
        true => Ok(()),
        false => Err(invalid("this is not an APK; send the app's .apk file")),
    };
    let parcel = receive(&call, APK, LARGEST_APK, check).await?;
    projects::set_apk(call.db(), &call.project().name, Some(&parcel)).await
}

/// A quick answer for the wrong kind of file. The decoder has its own list of containers.
fn check_video(head: &[u8]) -> Result<()> {
    let boxes: [&[u8]; 5] = [b"ftyp", b"moov", b"mdat", b"wide", b"free"];
    let is_video = boxes.contains(&&head[4..8])
        || head.starts_with(b"\x1a\x45\xdf\xa3")
        || head.starts_with(b"GIF8");
    is_video.then_some(()).ok_or(IntakeError::NotVideo)
}

type Check = fn(&[u8]) -> Result<()>;

/// Writes the body to `name` in a new parcel, if `check` accepts its first [`HEAD`] bytes.
async fn receive(call: &Call, name: &str, most: u64, check: Check) -> Result<String> {
    let stated = call.header("content-length").and_then(|it| it.parse().ok());
    if stated.is_some_and(|stated: u64| stated > most) {
        return Err(IntakeError::TooLarge(most));
    }
    let Service { db, files } = &call.front.service;
    let parcel = files::open_parcel(db, None).await?;
    let mut writer = files.writer(&parcel, name);
    let patience = Duration::from_secs(WRITING_SECONDS as u64 / 2);
    let copied = timeout(patience, copy(call, &mut writer, most, check)).await;
    let stored = match copied.unwrap_or_else(|_| Err(broke_off())) {
        Ok(()) => writer.shutdown().await.map_err(IntakeError::from),
        failed => {
            let _ = writer.abort().await;
            failed
        }
    };
    if stored.is_err() {
        files.abandon(db, &parcel).await;
    }
    stored.map(|()| parcel)
}

async fn copy(call: &Call, writer: &mut BufWriter, most: u64, check: Check) -> Result<()> {
    let mut chunks = call.take_body().into_data_stream();
    let (mut head, mut size) = (Vec::new(), 0);
    loop {
        let chunk = timeout(SILENCE, chunks.try_next()).await;
        let Some(chunk) = chunk.ok().and_then(Result::ok).ok_or_else(broke_off)? else {
            break;
        };
        size += chunk.len() as u64;
        if size > most {
            return Err(IntakeError::TooLarge(most));
        }
        head.extend(chunk.iter().take(HEAD - head.len()));
        if head.len() == HEAD {
            check(&head)?;
        }
        writer.put(chunk).await?;
    }
    head.resize(HEAD, 0);
    check(&head)
}

fn broke_off() -> IntakeError {
    invalid("the upload broke off or took too long; send it again")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quota_comes_back_after_an_hour_and_a_refusal_uses_none() {
        let (gate, start) = (Gate::default(), Instant::now());
        let pass = |address: &str, minutes: u32| {
            let address = Sender::Address(household(address.parse().unwrap()));
            let quotas = [(Sender::Project("app".into()), 2), (address, 1)];
            gate.pass(&quotas, start + HOUR / 60 * minutes).is_ok()
        };
        assert!(pass("2001:db8::1", 0));
        assert!(!pass("2001:db8::2", 1));
        assert!(pass("2001:db8:1::1", 2));
        assert!(!pass("192.0.2.1", 59));
        assert!(pass("2001:db8::1", 60));
    }
}
