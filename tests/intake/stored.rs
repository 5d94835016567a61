//! What each release stored, in `testdata/stored/VERSION`, opens whole. Those files never change.

use std::fs;

use crate::server::{Server, files_in};

#[test]
fn the_data_folder_of_every_release_opens_with_its_reports_tokens_and_files() {
    for release in fs::read_dir("testdata/stored").unwrap() {
        let stored = release.unwrap().path().join("intake");
        let mut server = Server::start(&["--lost-after", "3"]);
        server.process = None;
        fs::remove_dir_all(server.data()).unwrap();
        for file in files_in(&stored) {
            let copy = server.data().join(file.strip_prefix(&stored).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(&file, copy).unwrap();
        }
        server.restart();
        let token = fs::read_to_string(stored.with_file_name("intake-token.txt")).unwrap();
        server.admin = server.admin.holding(Some(token.trim()));
        // It was stopped with one job running and one waiting.
        server.settle();
        let admin = &server.admin;

        assert_eq!(admin.get("/api/reports/1").json()["title"], "Total is NaN");
        assert_eq!(admin.get("/api/reports/1/steps").json()["revision"], 2);
        let steps = admin.get("/api/reports/1/exports/markdown").is(200).text();
        assert!(
            steps.contains("Checkout") && steps.contains("One more"),
            "{steps}"
        );
        let replays = admin.get("/api/reports/1/replays").json();
        assert_eq!(replays[0]["verdict"], "reproduced");
        admin.get("/api/reports/1/video").is(200);
    }
}
