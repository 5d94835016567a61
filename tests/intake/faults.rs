//! Crashes, outages and a full disk lose no acknowledged upload and record no result twice.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::thread::{scope, sleep};
use std::time::Duration;

use serde_json::Value;

use crate::cluster::{Postgres, S3, or_skip};
use crate::server::{Client, Process, Receiver, Server, eventually, files_in, sql, video};

const QUICK: [&str; 4] = ["--lost-after", "3", "--conversions", "1"];

/// Counts acknowledged uploads, and the results that the service announces.
struct Ledger {
    acknowledged: Mutex<Vec<i64>>,
    receiver: Receiver,
}

impl Ledger {
    fn of(server: &Server) -> Self {
        let (acknowledged, receiver) = (Mutex::default(), Receiver::start(0));
        receiver.hook(server);
        Self {
            acknowledged,
            receiver,
        }
    }

    /// How many readings of a report were announced. A repeated delivery has the same id.
    fn results(&self, report: i64) -> usize {
        let heard = self.receiver.heard.lock().unwrap();
        let events = heard.iter().filter(|(_, body)| {
            let event: Value = serde_json::from_str(body).unwrap();
            event["type"] == "report.read" && event["data"]["report"] == report
        });
        BTreeSet::from_iter(events.map(|(headers, _)| &headers["webhook-id"])).len()
    }

    fn upload(&self, client: &Client) -> u16 {
        let reply = client.upload(&video("flat_on_white"), "");
        let status = reply.status;
        if status == 200 {
            self.acknowledged
                .lock()
                .unwrap()
                .push(reply.receipt(client).id);
        }
        status
    }

    /// Uploads twice, and has `fault` strike at a random moment: in an upload, or in the jobs after.
    fn strike(&self, client: &Client, chance: &mut fastrand::Rng, fault: impl FnOnce()) {
        let milliseconds = [
            chance.u64(0..40),
            chance.u64(40..1500),
            chance.u64(40..1500),
        ];
        scope(|scope| {
            scope.spawn(|| [self.upload(client), self.upload(client)]);
            sleep(Duration::from_millis(milliseconds[chance.usize(0..3)]));
            fault();
        });
    }

    /// Checks every stored report, and returns their ids.
    fn audit(&self, server: &Server) -> Vec<i64> {
        server.settle();
        let (admin, mut stored) = (&server.admin, server.admin.find(""));
        while let Some(older) = stored
            .last()
            .map(|id| admin.find(&format!("before={id}")))
            .filter(|it| !it.is_empty())
        {
            stored.extend(older);
        }
        let acknowledged = self.acknowledged.lock().unwrap();
        assert!(!acknowledged.is_empty() && acknowledged.iter().all(|id| stored.contains(id)));
        for id in &stored {
            assert_eq!(
                admin.get(&format!("/api/reports/{id}")).json()["state"],
                "ready"
            );
            assert_eq!(self.results(*id), 1, "report {id}");
            admin.get(&format!("/api/reports/{id}/video")).is(200);
            admin
                .get(&format!("/api/reports/{id}/frames/01-before.webp"))
                .is(200);
        }
        eprintln!(
            "{} uploads acknowledged, {} stored",
            acknowledged.len(),
            stored.len()
        );
        stored
    }

    /// Also checks that each has its frames and its video once, then deletes them all.
    fn audit_and_clear(&self, server: &Server, database: &str) {
        let stored = self.audit(server);
        let kept = sql(database, "SELECT COUNT(*) FROM parcels WHERE due IS NULL");
        assert_eq!(kept, [2 * stored.len() as i64]);
        // As if the hour for writing were over.
        sql(database, "UPDATE parcels SET due = 0 WHERE due IS NOT NULL");
        for id in stored {
            (server.admin.call(&format!("DELETE /api/reports/{id}"), ())).is(200);
        }
    }
}

/// More rounds, and another seed, make a longer trial.
fn trial() -> (u64, fastrand::Rng) {
    let setting = |name| std::env::var(name).ok().and_then(|it| it.parse().ok());
    let seed = setting("REENACT_FAULT_SEED").unwrap_or(1);
    (
        setting("REENACT_FAULT_ROUNDS").unwrap_or(4),
        fastrand::Rng::with_seed(seed),
    )
}

#[test]
fn the_server_is_killed_at_random_moments() {
    let (mut server, (rounds, mut chance)) = (Server::start(&QUICK), trial());
    let ledger = Ledger::of(&server);
    for _ in 0..rounds {
        ledger.strike(&server.visitor.clone(), &mut chance, || {
            drop(server.restart())
        });
    }
    ledger.audit_and_clear(&server, &server.sqlite_url());
    assert_eq!(files_in(&server.data().join("files")).len(), 0);
}

#[test]
fn on_postgres_and_s3_workers_are_killed_and_the_database_restarts() {
    let Some((mut postgres, s3)) = Postgres::start().zip(S3::start()) else {
        return;
    };
    let serve = s3.reenact(
        &postgres,
        &["serve", "--conversions", "0", "--lost-after", "3"],
    );
    let (mut server, (rounds, mut chance)) =
        (Server::run(serve, &["--max-per-address", "999"]), trial());
    // Each has a folder of its own, as on another host.
    let hosts = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let hire = |postgres: &Postgres, host: usize| {
        let mut worker = s3.reenact(postgres, &["worker"]);
        Process(
            worker
                .args(QUICK)
                .current_dir(hosts[host].path())
                .spawn()
                .unwrap(),
        )
    };
    let mut workers = [hire(&postgres, 0), hire(&postgres, 1)];
    let ledger = Ledger::of(&server);
    crate::reports::triage(&server);
    for round in 0..rounds as usize {
        ledger.strike(&server.visitor.clone(), &mut chance, || match round % 4 {
            host @ (0 | 1) => workers[host] = hire(&postgres, host),
            2 => postgres.restart(),
            _ => drop(server.restart()),
        });
    }
    // A file in several parts.
    let long = [video("flat_on_white"), vec![0; 9 << 20]].concat();
    let long = server.admin.upload(&long, "").receipt(&server.admin);
    ledger.acknowledged.lock().unwrap().push(long.id);
    assert!(!s3.keys().is_empty());
    ledger.audit_and_clear(&server, &postgres.url);
    assert_eq!(s3.keys(), [""; 0]);
}

#[test]
fn the_disk_fills_up() {
    let mount = "mkdir -p disk && mount -t tmpfs -o size=24m tmpfs disk && exec \"$@\"";
    let on_small_disk = |program: &str| {
        let mut command = Command::new("unshare");
        command.args([
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            mount,
            "sh",
            program,
        ]);
        command
    };
    let folder = tempfile::tempdir().unwrap();
    let works = on_small_disk("true").current_dir(folder.path()).status();
    if or_skip(works.ok().filter(|it| it.success()), "a mount namespace").is_none() {
        return;
    }
    let mut serve = on_small_disk(env!("CARGO_BIN_EXE_reenact"));
    serve.args(["serve", "--data", "disk"]).args(QUICK);
    let server = Server::run(serve, &[]);
    let pid = server.process.as_ref().unwrap().0.id();
    let disk = PathBuf::from(format!("/proc/{pid}/cwd/disk"));
    let (ledger, mut chance) = (Ledger::of(&server), trial().1);
    for round in 0..trial().0 / 2 {
        ledger.strike(&server.admin, &mut chance, || {
            std::fs::write(disk.join("ballast"), vec![1; 24 << 20]).unwrap_err();
        });
        // Jobs free a little space, and then fail for want of it.
        eventually("an upload is refused", || {
            let _ = std::fs::write(
                disk.join(format!("ballast-{}", chance.u64(..))),
                vec![1; 24 << 20],
            );
            (ledger.upload(&server.admin) == 503).then_some(())
        });
        server.admin.get("/projects/main").is(200);
        sleep(Duration::from_millis(1500 * (round % 2)));
        let ballast = files_in(&disk).into_iter();
        (ballast.filter(|it| it.to_string_lossy().contains("ballast")))
            .for_each(|it| std::fs::remove_file(it).unwrap());
        assert_eq!(ledger.upload(&server.admin), 200);
    }
    ledger.audit(&server);
}
