-- `rowid` is the report, under the name that SQLite's index gives it.
CREATE TABLE search (
    rowid BIGINT PRIMARY KEY,
    words TEXT NOT NULL,
    terms TSVECTOR GENERATED ALWAYS AS (to_tsvector('simple', words)) STORED
);
CREATE INDEX search_by_terms ON search USING gin (terms);
