//! Who may do what.

use serde_json::json;

use crate::server::{Client, Server, files_in};

const PUBLIC: [&str; 5] = [
    "GET /healthz",
    "GET /api/openapi.json",
    "POST /api/session",
    "GET /assets/{name}",
    "GET /sign-in",
];
/// What a member of any project may call, since it shows only what is theirs.
const TEAM: [&str; 3] = ["DELETE /api/session", "GET /api/projects", "GET /"];
const UPLOAD: &str = "POST /api/projects/{project}/reports";

/// Every route, as the service's own document lists them.
fn routes(client: &Client) -> Vec<String> {
    let document = client.get("/api/openapi.json").json();
    let mut routes = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let methods = methods.as_object().unwrap().keys();
        routes.extend(methods.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    routes
}

#[test]
fn every_route_refuses_everyone_that_it_is_not_for() {
    let server = Server::start(&[]);
    let admin = &server.admin;
    let victim = server.read("flat_on_white", "Private words");
    let stranger = server.read("flat_on_black", "");
    (admin.send(
        "POST /api/projects",
        json!({"name": "other", "title": "Other"}),
    ))
    .is(200);
    let other_key = admin.get("/api/projects/other").json()["upload_key"].clone();
    let hook = json!({"url": format!("{}/healthz", admin.origin)});
    admin.send("POST /api/projects/main/webhooks", hook).is(200);
    let metrics = admin.send("POST /api/tokens", json!({"name": "m", "role": "metrics"}));
    let metrics = admin.holding(metrics.json()["secret"].as_str());
    // The pages behind an upload link and a receipt are opened by their address alone.
    let blanks = [
        ("{project}", "main"),
        ("{report}", "1"),
        ("{token}", "2"),
        ("{webhook}", "1"),
        ("{replay}", "1"),
        ("{step}", "1"),
        ("{frame}", "01-before.webp"),
        ("{format}", "yaml"),
        ("{file}", "report.html"),
        ("{name}", "app.js"),
        ("{key}", "ru_0123"),
        ("{receipt}", "rr_0123"),
    ];
    let fill = |route: &str| (blanks.iter()).fold(route.to_owned(), |it, (a, b)| it.replace(a, b));
    let everything = routes(admin);
    assert!(everything.len() > 45 && victim.id == 1);

    let of_reports = |route: &&str| route.contains("reports");
    let of_project = |route: &&str| route.contains("{project}") && !route.contains("webhooks");
    let all = || everything.iter().map(String::as_str);
    let shown = [
        "GET /api/projects/{project}",
        "GET /api/projects/{project}/devices",
        "GET /projects/{project}",
    ];
    let member = Vec::from_iter(all().filter(of_reports).chain(shown).chain(TEAM));
    let own = [
        "GET /api/reports/{report}/progress",
        "DELETE /api/reports/{report}",
    ];
    let callers: [(&str, Client, Vec<&str>); 12] = [
        ("anonymous", admin.holding(None), vec![]),
        ("a wrong token", admin.holding(Some("rt_0123")), vec![]),
        ("the upload link", server.visitor.clone(), vec![UPLOAD]),
        (
            "another upload link",
            admin.holding(other_key.as_str()),
            vec![],
        ),
        ("another reporter", stranger.owner, vec![]),
        ("the reporter", victim.owner.clone(), own.to_vec()),
        (
            "a reporter's token",
            server.token("main", "reporter"),
            vec![UPLOAD],
        ),
        ("metrics", metrics, vec!["GET /metrics"]),
        (
            "another project's member",
            server.token("other", "member"),
            TEAM.to_vec(),
        ),
        (
            "another project's admin",
            server.token("other", "admin"),
            TEAM.to_vec(),
        ),
        ("a member", server.token("main", "member"), member.clone()),
        (
            "an admin",
            server.token("main", "admin"),
            all().filter(of_project).chain(member).collect(),
        ),
    ];
    for (who, client, allowed) in &callers {
        for route in all().filter(|route| !PUBLIC.contains(route)) {
            let (line, is_allowed) = (fill(route), allowed.contains(&route));
            if is_allowed && !line.starts_with("GET") {
                continue;
            }
            let reply = match line.split(' ').next() {
                Some("GET" | "DELETE") => client.call(&line, ()),
                _ => client.send(&line, json!({})),
            };
            let is_refused = [401, 403, 404].contains(&reply.status)
                || reply.header("location").starts_with("/sign-in");
            // No replay exists, so nobody gets its report.
            let is_served = reply.status == 200 || route.ends_with("{file}");
            let text = reply.text();
            assert!(
                if is_allowed { is_served } else { is_refused },
                "{who}, {line}: {} {text}",
                reply.status
            );
            let is_outsider = !matches!(*who, "a member" | "an admin" | "metrics");
            assert!(
                !(is_outsider && (text.contains("Private") || text.contains("\"main\""))),
                "{who}, {line}"
            );
        }
    }
    assert_eq!(admin.get(&victim.path).json()["status"], "new");

    // A link's secret opens its own page and no other.
    let [key, receipt] = [&server.visitor, &victim.owner].map(|it| it.secret.clone().unwrap());
    let (anyone, token) = (admin.holding(None), admin.secret.as_ref().unwrap());
    for (path, status) in [
        ("u", &key, 200),
        ("r", &receipt, 200),
        ("r", &key, 404),
        ("u", token, 404),
    ]
    .map(|(page, secret, status)| (format!("/{page}/{secret}"), status))
    {
        anyone.get(&path).is(status);
    }
    admin
        .send("POST /api/projects/main/upload-key", json!({}))
        .is(200);
    anyone.get(&format!("/u/{key}")).is(404);

    // Nor can a member reach another project's report through one of their own.
    let theirs = admin.call(
        "POST /api/projects/other/reports",
        &crate::server::video("flat_on_white")[..],
    );
    let merge = format!("POST {}/merge", theirs.receipt(admin).path);
    callers[8]
        .1
        .send(&merge, json!({"report": victim.id}))
        .is(404);
    callers[9]
        .1
        .call("DELETE /api/projects/other/tokens/1", ())
        .is(404);
}

#[test]
fn a_cookie_changes_nothing_from_another_site_and_ends_with_its_token() {
    let mut server = Server::start(&["--conversions", "0"]);
    let (member, anyone) = (server.token("main", "admin"), server.admin.holding(None));
    let sign_in =
        |client: &Client, token| client.send("POST /api/session", json!({"token": token}));
    let page = anyone.with("x-reenact-page", "1");
    sign_in(&anyone, &member.secret).is(403);
    sign_in(&page, &server.visitor.secret).refuses(403, "not a member");
    let reply = sign_in(&page, &member.secret).is(200);
    let (cookie, attributes) = reply.header("set-cookie").split_once(';').unwrap();
    assert!(attributes.contains("HttpOnly") && attributes.contains("SameSite"));

    let renew = |client: &Client| {
        client
            .with("cookie", cookie)
            .send("POST /api/projects/main/upload-key", json!({}))
    };
    renew(&anyone).refuses(403, "own pages");
    renew(&page).is(200);
    let home = anyone.with("cookie", cookie).get("/").is(200);
    assert!(
        home.header("content-security-policy")
            .contains("script-src 'self';")
    );
    assert!(
        !anyone
            .get("/sign-in?next=//elsewhere.invalid")
            .text()
            .contains("elsewhere")
    );

    let stored = Vec::from_iter(
        files_in(&server.data())
            .iter()
            .flat_map(std::fs::read)
            .flatten(),
    );
    let stored = String::from_utf8_lossy(&stored);
    let session = cookie.split_once('=').unwrap().1;
    assert!(stored.contains("the app") && !stored.contains("rt_") && !stored.contains(session));

    server
        .admin
        .call("DELETE /api/projects/main/tokens/2", ())
        .is(200);
    renew(&page).is(401);
    server.admin.call("DELETE /api/tokens/1", ()).is(409);
    assert!(!server.restart().contains("token"));
    server.admin.get("/api/projects").is(200);
}
