//! The intake service's speed: upload to steps, a crowd of uploads, and a long queue.
//!
//! `cargo bench --bench intake_load -- [steps] [crowd] [queue] [postgres]`; docs/intake-operations.md
//! has the results.

#![allow(dead_code, reason = "it uses a part of the tests' helpers")]

#[path = "../tests/intake/cluster.rs"]
mod cluster;
#[path = "../tests/intake/server.rs"]
mod server;

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use cluster::{Postgres, S3};
use server::{Client, Server, eventually, sql, video, video_path};

const CLIENTS: usize = 20;
const UPLOADS_EACH: usize = 10;
const REPORTS: usize = 100_000;
/// How long a reader of pages pauses between two.
const GLANCE: Duration = Duration::from_millis(50);

/// A new service, its database's URL, and what it runs on.
fn service(on_postgres: bool) -> (Server, String, Option<(Postgres, S3)>) {
    let limits = ["--max-per-address", "1000"];
    if !on_postgres {
        let server = Server::start(&limits);
        let url = server.sqlite_url();
        return (server, url, None);
    }
    let (postgres, s3) = (Postgres::start().unwrap(), S3::start().unwrap());
    let server = Server::run(s3.reenact(&postgres, &["serve"]), &limits);
    (server, postgres.url.clone(), Some((postgres, s3)))
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn print_times(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let [median, p95, most] =
        [50, 95, 100].map(|share| times[(times.len() * share).div_ceil(100) - 1]);
    println!(
        "{what}: median {median:.1?}, p95 {p95:.1?}, most {most:.1?} of {}",
        times.len()
    );
}

/// The demo's session, repeated to 30 s, as a phone's recorder would write it.
fn long_recording(size: &str, fps: u32) -> Vec<u8> {
    let file = tempfile::Builder::new().suffix(".mp4").tempfile().unwrap();
    let options = format!("-t 30 -s {size} -r {fps} -c:v libx264 -preset veryfast -bf 0 -crf 23");
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg
        .args(["-v", "error", "-y", "-stream_loop", "4", "-i"])
        .arg(video_path("demo"));
    assert!(
        ffmpeg
            .args(options.split(' '))
            .arg(file.path())
            .status()
            .unwrap()
            .success()
    );
    std::fs::read(file).unwrap()
}

fn steps(server: &Server) {
    for (size, fps) in [("720x1600", 30), ("1080x2400", 60)] {
        let (bytes, visitor) = (long_recording(size, fps), &server.visitor);
        let once = |_| {
            server.settle();
            timed(|| {
                let upload = visitor.upload(&bytes, "").receipt(visitor);
                let page = format!("/r/{}", upload.owner.secret.unwrap());
                eventually("steps show", || {
                    visitor
                        .get(&page)
                        .text()
                        .contains("id=\"steps\"")
                        .then_some(())
                });
            })
        };
        print_times(
            &format!("upload to steps, 30 s at {size}, {fps} fps"),
            (0..5).map(once).collect(),
        );
    }
}

fn crowd(server: &Server) {
    let videos = [
        "flat_on_white",
        "legacy_on_black",
        "vector_on_white",
        "holds_30fps",
    ]
    .map(video);
    let (first, visitor) = (server.read("demo", "First"), &server.visitor);
    let pages = [
        "/projects/main".to_owned(),
        format!("/reports/{}", first.id),
        format!("/u/{}", visitor.secret.as_ref().unwrap()),
        format!("/r/{}", first.owner.secret.unwrap()),
    ];
    let (is_over, start) = (AtomicBool::new(false), Instant::now());
    scope(|scope| {
        let reader = scope.spawn(|| {
            let turns = pages
                .iter()
                .cycle()
                .take_while(|_| !is_over.load(Ordering::Relaxed));
            let look = |page: &String| {
                sleep(GLANCE);
                (
                    start.elapsed(),
                    timed(|| drop(server.admin.get(page).is(200))),
                )
            };
            Vec::from_iter(turns.map(look))
        });
        let send = |turn: usize| timed(|| drop(visitor.upload(&videos[turn % 4], "").is(200)));
        let clients = [(); CLIENTS]
            .map(|()| scope.spawn(move || Vec::from_iter((0..UPLOADS_EACH).map(send))));
        let uploads = clients
            .into_iter()
            .flat_map(|it| it.join().unwrap())
            .collect();
        let sent = start.elapsed();
        print_times(
            &format!("upload to receipt, all within {sent:.1?}"),
            uploads,
        );
        for queue in ["{queue=\"read\"}", "reenact_jobs{"] {
            while server.admin.get("/metrics").is(200).text().contains(queue) {
                sleep(10 * GLANCE);
            }
            println!("no more {queue} after {:.0?}", start.elapsed());
        }
        is_over.store(true, Ordering::Relaxed);
        let looks = reader.join().unwrap();
        let during = |end| {
            looks
                .iter()
                .filter(|it| it.0 <= end)
                .map(|it| it.1)
                .collect()
        };
        print_times("pages, while uploading", during(sent));
        print_times("pages, until all is done", during(Duration::MAX));
    });
    let metrics = server.admin.get("/metrics").text();
    (metrics
        .lines()
        .filter(|it| it.starts_with("reenact_reports")))
    .for_each(|it| println!("{it}"));
}

/// The rows are written straight to the database: groups of ten, and one group of 10,000.
fn queue(admin: &Client, database: &str) {
    let fill = format!(
        "INSERT INTO reports (id, project, created, title, receipt, state, status, verdict, step_count, bug)
         WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {REPORTS})
         SELECT n, 'main', 1700000000 + n,
             CASE n % 2 WHEN 0 THEN 'checkout' ELSE 'login' END || ' fails with code' || (n % 5000),
             'receipt' || n, 'ready', CASE WHEN n % 100 = 0 THEN 'fixed' ELSE 'new' END,
             CASE WHEN n % 3 = 0 THEN 'reproduced' END, 9,
             CASE WHEN n % 10 = 1 THEN 1 WHEN n % 10 = 0 THEN n - 8 ELSE n - n % 10 + 2 END
         FROM numbers;
         INSERT INTO search (rowid, words)
         SELECT id, title || ' tap menu tap settings tap account swipe up tap save expect text error' FROM reports;"
    );
    sql(database, &fill);
    if database.starts_with("postgres") {
        sql(database, "VACUUM ANALYZE");
    }
    let queries = [
        "",
        "before=500",
        "distinct=true",
        "bug=1",
        "status=fixed",
        "status=rejected&verdict=reproduced",
        "q=checkout",
        "q=code4242",
        "q=co",
        "q=nothing",
        "q=checkout+login",
        "q=tap&status=rejected",
    ];
    for query in queries {
        let look = |_| timed(|| drop(admin.get(&format!("/projects/main?{query}")).is(200)));
        print_times(
            &format!("queue of {REPORTS}, ?{query}"),
            (0..40).map(look).collect(),
        );
    }
}

fn main() {
    let words = Vec::from_iter(std::env::args().skip(1));
    let has = |word: &str| words.iter().any(|it| it == word);
    let parts = ["steps", "crowd", "queue"];
    for part in parts
        .into_iter()
        .filter(|it| has(it) || !parts.into_iter().any(has))
    {
        let (server, database, _cluster) = service(has("postgres"));
        match part {
            "steps" => steps(&server),
            "crowd" => crowd(&server),
            _ => queue(&server.admin, &database),
        }
        drop(server);
    }
}
