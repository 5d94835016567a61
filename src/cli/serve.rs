//! `reenact serve`.

use std::io::{Write, stdout};
use std::net::{SocketAddr, TcpListener};

use anyhow::Context;
use clap::value_parser;
use reenact::intake::{self, Limits, Site};

use super::{Answer, worker};

#[derive(clap::Args)]
pub struct Args {
    /// The address and port to answer on
    #[arg(
        long,
        value_name = "ADDRESS",
        env = "REENACT_LISTEN",
        default_value = "127.0.0.1:8080"
    )]
    listen: SocketAddr,
    /// A proxy in front speaks HTTPS and sets X-Forwarded-For
    #[arg(long)]
    behind_proxy: bool,
    /// Print one more admin token, as when the first is lost
    #[arg(long)]
    new_admin_token: bool,
    /// The largest upload
    #[arg(long, value_name = "MB", default_value_t = 300, value_parser = value_parser!(u64).range(1..=16_000))]
    max_megabytes: u64,
    /// The longest recording
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = value_parser!(u64).range(1..=10_800))]
    max_seconds: u64,
    /// Uploads in an hour from one address, through an upload link
    #[arg(long, value_name = "N", default_value_t = 20)]
    max_per_address: u32,
    /// Uploads in an hour to one project
    #[arg(long, value_name = "N", default_value_t = 1000)]
    max_per_project: u32,
    #[command(flatten)]
    worker: worker::Args,
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let listener = TcpListener::bind(args.listen)
        .with_context(|| format!("cannot listen on {}; choose another --listen", args.listen))?;
    let origin = format!("http://{}", listener.local_addr()?);
    let site = Site {
        behind_proxy: args.behind_proxy,
        limits: Limits {
            megabytes: args.max_megabytes,
            seconds: args.max_seconds,
            per_address: args.max_per_address,
            per_project: args.max_per_project,
        },
    };
    args.worker.run(async |service, worker| {
        if let Some(welcome) = service.welcome(args.new_admin_token).await? {
            writeln!(stdout(), "Admin token, shown only now: {}", welcome.token)?;
            if let Some(page) = welcome.upload_page {
                writeln!(stdout(), "Upload page: {origin}{page}")?;
            }
        }
        if !args.listen.ip().is_loopback() && !args.behind_proxy {
            eprintln!("reenact: tokens and videos travel unencrypted; put an HTTPS proxy in front, and add --behind-proxy");
        }
        writeln!(stdout(), "Listening on {origin}")?;
        Ok(intake::serve(service, listener, site, worker).await?)
    })
}
