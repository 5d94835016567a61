//! A report's video, frames, exports and replay reports.

use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use clap::ValueEnum;
use object_store::GetRange;

use super::call::Call;
use crate::intake::error::{IntakeError, Result};
use crate::intake::store::replays::{self, OUTPUTS};
use crate::intake::store::reports::FILM;
use crate::intake::store::steps::{self, FRAMES, SCRIPT};
use crate::interop::{self, ExportOptions, Format};
use crate::script::Script;

/// A stored file is made from a stranger's upload, so it is shown as if from no site, without scripts.
const SANDBOX: &str = "sandbox; default-src 'none'; img-src 'self' data:; media-src 'self'; \
                       style-src 'unsafe-inline'; frame-ancestors 'none'";

/// Each format that [`export`] offers, and what it is.
pub fn formats() -> Vec<(String, String)> {
    let own = [
        ("tar", "The script with its frames, for reenact replay"),
        ("yaml", "The script alone"),
        ("json", "The script as JSON"),
    ];
    let others = Format::value_variants().iter();
    let others = others.filter_map(Format::to_possible_value).map(|it| {
        let help = it.get_help().map(ToString::to_string);
        (it.get_name().to_owned(), help.unwrap_or_default())
    });
    let own = own.map(|(name, help)| (name.to_owned(), help.to_owned()));
    own.into_iter().chain(others).collect()
}

pub async fn video(call: Call) -> Result<Response> {
    stored(&call, call.report().film.as_deref(), FILM, "video/mp4").await
}

pub async fn frame(call: Call) -> Result<Response> {
    let name: String = call.param("frame")?;
    stored(&call, call.report().frames.as_deref(), &name, "image/webp").await
}

pub async fn output(call: Call) -> Result<Response> {
    let replay = replays::get(call.db(), call.param("replay")?).await?;
    let replay = replay.filter(|it| it.report == call.report().id);
    let name: String = call.param("file")?;
    let known = OUTPUTS.iter().find(|(known, _)| *known == name);
    let (replay, (_, media)) = replay.zip(known).ok_or(IntakeError::NotFound)?;
    stored(&call, replay.parcel.as_deref(), &name, media).await
}

async fn stored(call: &Call, parcel: Option<&str>, name: &str, media: &str) -> Result<Response> {
    let (files, parcel) = (
        &call.front.service.files,
        parcel.ok_or(IntakeError::NotFound)?,
    );
    let range = call.header("range").and_then(parse_range);
    if let Some(range) = &range
        && range.as_range(files.size(parcel, name).await?).is_err()
    {
        return Ok(StatusCode::RANGE_NOT_SATISFIABLE.into_response());
    }
    let status = [StatusCode::OK, StatusCode::PARTIAL_CONTENT][usize::from(range.is_some())];
    let file = files.get(parcel, name, range).await?;
    let (part, size) = (file.range.clone(), file.meta.size);
    let place = (status != StatusCode::OK).then(|| {
        let place = format!("bytes {}-{}/{size}", part.start, part.end - 1);
        [(header::CONTENT_RANGE, place)]
    });
    let headers = [
        (header::CONTENT_TYPE, media),
        (header::CONTENT_LENGTH, &(part.end - part.start).to_string()),
        (header::ACCEPT_RANGES, "bytes"),
        (header::CONTENT_SECURITY_POLICY, SANDBOX),
    ];
    Ok((
        status,
        place,
        headers,
        Body::from_stream(file.into_stream()),
    )
        .into_response())
}

/// One range of bytes. Anything else is ignored, as HTTP allows.
fn parse_range(header: &str) -> Option<GetRange> {
    Some(match header.strip_prefix("bytes=")?.split_once('-')? {
        ("", last) => GetRange::Suffix(last.parse().ok().filter(|&it| it > 0)?),
        (first, "") => GetRange::Offset(first.parse().ok()?),
        (first, last) => {
            GetRange::Bounded(first.parse().ok()?..last.parse::<u64>().ok()?.checked_add(1)?)
        }
    })
}

pub async fn export(call: Call) -> Result<Response> {
    let (format, id) = (call.param::<String>("format")?, call.report().id);
    let yaml = steps::require(call.db(), id).await?.script;
    let script = steps::parse(&yaml)?;
    let (ending, bytes) = match &*format {
        "yaml" => ("replay.yaml", yaml.into_bytes()),
        "json" => ("replay.json", script.to_json().into_bytes()),
        "tar" => ("tar", archive(&call, &yaml).await?),
        other => {
            let format = Format::from_str(other, false).map_err(|_| IntakeError::NotFound)?;
            let empty = call.front.service.files.scratch()?;
            let write = move || translate(&script, format, id, empty.path());
            (ending(format), tokio::task::spawn_blocking(write).await?)
        }
    };
    let name = format!("attachment; filename=\"report_{id}.{ending}\"");
    Ok(([(header::CONTENT_DISPOSITION, name)], bytes).into_response())
}

/// The frames are looked for in `empty`, so no export names or holds a file.
fn translate(script: &Script, format: Format, id: i64, empty: &std::path::Path) -> Vec<u8> {
    let mut options = ExportOptions {
        name: format!("report_{id}"),
        ..ExportOptions::default()
    };
    options.pictures.folder = empty.to_owned();
    interop::export(script, format, &options).text.into_bytes()
}

fn ending(format: Format) -> &'static str {
    match format {
        Format::Maestro => "maestro.yaml",
        Format::Appium => "py",
        Format::Uiautomator => "kt",
        Format::W3c => "w3c.json",
        Format::Adb => "sh",
        Format::Reran => "reran.txt",
        Format::V2s => "v2s.json",
        Format::Markdown => "md",
    }
}

async fn archive(call: &Call, yaml: &str) -> Result<Vec<u8>> {
    let (files, report) = (&call.front.service.files, call.report());
    let mut archive = tar::Builder::new(Vec::new());
    let mut add = |name: &str, bytes: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_mtime(report.created as u64);
        archive.append_data(&mut header, format!("report_{}/{name}", report.id), bytes)
    };
    add(SCRIPT, yaml.as_bytes())?;
    let parcel = report.frames.as_deref().ok_or(IntakeError::NotFound)?;
    for name in files.names(parcel).await? {
        let bytes = files.get(parcel, &name, None).await?.bytes().await?;
        add(&format!("{FRAMES}/{name}"), &bytes)?;
    }
    Ok(archive.into_inner()?)
}
