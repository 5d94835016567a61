CREATE VIRTUAL TABLE search USING fts5 (words);
-- Otherwise the words of a deleted report would stay in the index.
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
