-- For both databases. SERIAL_KEY stands for a primary key that counts up and is never used again.
-- Times are Unix seconds.

CREATE TABLE projects (
    name TEXT PRIMARY KEY,
    upload_key TEXT NOT NULL UNIQUE,
    settings TEXT NOT NULL,
    variables TEXT NOT NULL,
    apk TEXT
);

CREATE TABLE tokens (
    id SERIAL_KEY,
    hash TEXT NOT NULL UNIQUE,
    project TEXT REFERENCES projects (name),
    role TEXT NOT NULL,
    name TEXT NOT NULL,
    created BIGINT NOT NULL
);

CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    token BIGINT NOT NULL REFERENCES tokens (id) ON DELETE CASCADE,
    expires BIGINT NOT NULL
);

CREATE TABLE webhooks (
    id SERIAL_KEY,
    project TEXT NOT NULL REFERENCES projects (name),
    url TEXT NOT NULL,
    secret TEXT NOT NULL,
    last_result TEXT
);

-- One row for each folder in storage. It outlives its report until the files are gone.
CREATE TABLE parcels (
    id TEXT PRIMARY KEY,
    report BIGINT,
    due BIGINT
);
CREATE INDEX parcels_by_report ON parcels (report);
CREATE INDEX parcels_by_due ON parcels (due) WHERE due IS NOT NULL;

CREATE TABLE reports (
    id SERIAL_KEY,
    project TEXT NOT NULL REFERENCES projects (name),
    created BIGINT NOT NULL,
    title TEXT NOT NULL,
    receipt TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,
    advice TEXT,
    status TEXT NOT NULL,
    verdict TEXT,
    step_count BIGINT NOT NULL DEFAULT 0,
    bug BIGINT NOT NULL DEFAULT 0,
    pinned BIGINT NOT NULL DEFAULT 0,
    signature TEXT,
    upload TEXT,
    frames TEXT,
    film TEXT
);
CREATE INDEX reports_by_project ON reports (project, id);
CREATE INDEX reports_by_status ON reports (project, status, id);
CREATE INDEX reports_by_verdict ON reports (project, verdict, id);
CREATE INDEX reports_by_state ON reports (project, state, id);
CREATE INDEX reports_by_age ON reports (project, created);
CREATE INDEX reports_by_bug ON reports (project, bug, id);
CREATE INDEX reports_by_signature ON reports (project, signature) WHERE signature IS NOT NULL;
CREATE INDEX reports_first_of_bug ON reports (project, id) WHERE id = bug;

CREATE TABLE readings (
    report BIGINT PRIMARY KEY REFERENCES reports (id) ON DELETE CASCADE,
    as_read TEXT NOT NULL,
    script TEXT NOT NULL,
    revision BIGINT NOT NULL,
    timeline TEXT NOT NULL
);

CREATE TABLE clues (
    project TEXT NOT NULL,
    clue TEXT NOT NULL,
    report BIGINT NOT NULL REFERENCES reports (id) ON DELETE CASCADE,
    PRIMARY KEY (project, clue, report)
);
CREATE INDEX clues_by_report ON clues (report);

CREATE TABLE matches (
    report BIGINT NOT NULL REFERENCES reports (id) ON DELETE CASCADE,
    other BIGINT NOT NULL REFERENCES reports (id) ON DELETE CASCADE,
    percent BIGINT NOT NULL,
    PRIMARY KEY (report, other)
);
CREATE INDEX matches_by_other ON matches (other);

CREATE TABLE replays (
    id SERIAL_KEY,
    report BIGINT NOT NULL REFERENCES reports (id) ON DELETE CASCADE,
    device TEXT NOT NULL,
    revision BIGINT NOT NULL,
    script TEXT NOT NULL,
    approved_by TEXT,
    created BIGINT NOT NULL,
    verdict TEXT,
    reason TEXT,
    parcel TEXT
);
CREATE INDEX replays_by_report ON replays (report);
CREATE INDEX replays_by_verdict ON replays (verdict);

CREATE TABLE devices (
    name TEXT PRIMARY KEY,
    project TEXT,
    seen BIGINT NOT NULL
);
