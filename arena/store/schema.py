"""These steps lead from an empty store to today's tables. A released step never changes."""

_FIRST = """
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,        -- run, check, duel, review or play
    file TEXT NOT NULL,        -- the tournament file's stem
    name TEXT NOT NULL,
    edition TEXT,
    plan TEXT NOT NULL,        -- a hash of the settings, by which a killed run is found again
    seed TEXT NOT NULL,
    owner TEXT NOT NULL,       -- the process that plays it
    started TEXT NOT NULL,
    finished TEXT,
    games INTEGER,
    setup TEXT NOT NULL,       -- JSON: rules, limits, isolation, and a hash for each bot
    outcome BLOB               -- zlib JSON: the results, and what the report and the league need
);
CREATE TABLE matches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,         -- a hash of everything that decides the match
    bots TEXT NOT NULL,        -- JSON, in the seats of rotation 0
    stage INTEGER NOT NULL,
    deals INTEGER NOT NULL,
    reusable INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX matches_by_key ON matches (key);
CREATE TABLE schedule (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    match INTEGER NOT NULL REFERENCES matches,
    PRIMARY KEY (run, number)
) WITHOUT ROWID;
CREATE INDEX schedule_by_match ON schedule (match);
CREATE TABLE batches (
    match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
    first_deal INTEGER NOT NULL,
    rotation INTEGER NOT NULL,
    chancy INTEGER NOT NULL,   -- it has a fault that depends on the machine
    notes BLOB NOT NULL,       -- zlib JSON: faults, thinking time and logs
    records BLOB NOT NULL,
    PRIMARY KEY (match, first_deal, rotation)
)
"""
_CODE = """
CREATE TABLE files (
    hash TEXT NOT NULL,        -- of a bot's file, or of the list of a bot's files
    part INTEGER NOT NULL,
    data BLOB NOT NULL,        -- zlib
    PRIMARY KEY (hash, part)
);
CREATE TABLE run_files (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    hash TEXT NOT NULL,
    PRIMARY KEY (run, hash)
) WITHOUT ROWID
"""
_SITE = """
CREATE TABLE links (
    file TEXT NOT NULL,
    person TEXT NOT NULL,      -- the folded id, here and in uploads
    secret TEXT NOT NULL UNIQUE,
    PRIMARY KEY (file, person)
);
CREATE TABLE uploads (
    file TEXT NOT NULL,
    person TEXT NOT NULL,
    version INTEGER NOT NULL,
    name TEXT NOT NULL,
    received TEXT NOT NULL,
    state TEXT NOT NULL,       -- waiting, accepted or failed
    report BLOB,               -- zlib JSON: what the check found
    data BLOB,                 -- a zip of the files, for as long as it waits
    PRIMARY KEY (file, person, version)
);
CREATE INDEX waiting_uploads ON uploads (file) WHERE state = 'waiting';
CREATE TABLE ladder_matches (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    seconds REAL NOT NULL,
    tally BLOB NOT NULL,       -- JSON, with the bots' versions for their names
    PRIMARY KEY (run, number)
);
CREATE TABLE ladders (
    file TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    board BLOB NOT NULL        -- zlib JSON: the ladder as the site shows it
);
CREATE TABLE browser_games (
    token TEXT PRIMARY KEY,
    touched REAL NOT NULL,
    finished INTEGER NOT NULL,
    game BLOB NOT NULL         -- zlib JSON
)
"""
_SECRET = """
CREATE TABLE secret (
    secret TEXT NOT NULL       -- one row, drawn when the table is made
);
INSERT INTO secret VALUES (drawn());
CREATE TABLE hosts (
    file TEXT NOT NULL,
    host TEXT NOT NULL,        -- one that private links were made for
    PRIMARY KEY (file, host)
)
"""
_SEASONS = """
CREATE TABLE seasons (
    name TEXT PRIMARY KEY,     -- it never changes
    stem TEXT NOT NULL,        -- of its tournament file
    place TEXT,                -- the file's path from its project, or NULL until a file claims it
    project TEXT NOT NULL      -- the project's path, or empty if this store is in its results
);
CREATE TABLE editions (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    season TEXT NOT NULL,
    name TEXT NOT NULL,        -- folded
    UNIQUE (season, name)
);
CREATE TABLE finals (
    season TEXT NOT NULL,
    source TEXT NOT NULL,      -- the season that it takes its field from
    PRIMARY KEY (season, source)
);
ALTER TABLE runs RENAME COLUMN file TO season;
ALTER TABLE links RENAME COLUMN file TO season;
ALTER TABLE uploads RENAME COLUMN file TO season;
ALTER TABLE ladders RENAME COLUMN file TO season;
ALTER TABLE hosts RENAME COLUMN file TO season;
ALTER TABLE hosts ADD COLUMN address TEXT;
ALTER TABLE schedule ADD COLUMN meeting TEXT;
ALTER TABLE schedule ADD COLUMN tally BLOB;
ALTER TABLE ladder_matches RENAME COLUMN tally TO versions
"""
_GRADING = """
CREATE TABLE graded (
    key TEXT PRIMARY KEY,      -- a hash of the season, the code and the terms
    result BLOB NOT NULL       -- zlib JSON: totals, and never a game
)
"""
_DRAFTS = """
CREATE TABLE drafts (
    season TEXT NOT NULL,
    person TEXT NOT NULL,
    revision INTEGER NOT NULL, -- it grows with each change
    code TEXT NOT NULL,
    PRIMARY KEY (season, person)
);
CREATE TABLE trials (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    season TEXT NOT NULL,
    person TEXT NOT NULL,
    revision INTEGER NOT NULL,
    code TEXT NOT NULL,
    result BLOB,               -- zlib JSON, or NULL for as long as it waits
    UNIQUE (season, person)
);
CREATE TABLE given_grades (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    entrant TEXT NOT NULL,     -- its key
    grade BLOB NOT NULL,       -- zlib JSON, as `arena feedback` last wrote it
    PRIMARY KEY (run, entrant)
)
"""
_SAVING = """
CREATE TABLE earlier_drafts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    season TEXT NOT NULL,
    person TEXT NOT NULL,
    reason TEXT NOT NULL,      -- conflict, replaced or unsaved
    kept TEXT NOT NULL,        -- when it was set aside
    code TEXT NOT NULL
);
CREATE INDEX earlier_drafts_by_person ON earlier_drafts (season, person);
CREATE TABLE receipts (
    season TEXT NOT NULL,
    person TEXT NOT NULL,
    sender TEXT NOT NULL,      -- drawn by the editor each time that its page loads
    number INTEGER NOT NULL,   -- of the sender's last request that was carried out
    PRIMARY KEY (season, person, sender)
);
ALTER TABLE trials ADD COLUMN early_result BLOB
"""
STEPS = (_FIRST, _CODE, _SITE, _SECRET, _SEASONS, _GRADING, _DRAFTS, _SAVING)
SCHEMA_VERSION = len(STEPS)
