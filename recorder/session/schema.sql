-- Blobs are little-endian. Frame numbers are 1-based and spans of them inclusive.
CREATE TABLE info (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE frames (
    number INTEGER PRIMARY KEY,
    time_s REAL NOT NULL,
    sensor_ticks INTEGER NOT NULL,  -- 100 ns; 0 where unknown
    utc_ns INTEGER NOT NULL,        -- since 1970; 0 where unknown
    followed INTEGER NOT NULL,      -- the participant's slot, or -1
    floor BLOB NOT NULL             -- float32[4]
);

CREATE TABLE bodies (
    frame INTEGER NOT NULL,
    slot INTEGER NOT NULL,
    tracking_id TEXT NOT NULL,      -- an unsigned 64-bit number, too large for INTEGER
    joints BLOB NOT NULL,           -- float32[25][3]
    orientations BLOB NOT NULL,     -- float32[25][4]: x, y, z, w
    joint_states BLOB NOT NULL,     -- uint8[25]
    hand_states BLOB NOT NULL       -- uint8[2]
);
CREATE INDEX bodies_by_frame ON bodies (frame);

CREATE VIEW gaps AS
    SELECT * FROM (SELECT number AS after_frame, time_s AS start_s, lead(time_s) OVER (ORDER BY number) AS end_s FROM frames)
    WHERE end_s - start_s > 1.5 / (SELECT CAST(value AS REAL) FROM info WHERE key = 'fps');

CREATE TABLE markers (time_s REAL NOT NULL, text TEXT NOT NULL);
CREATE TABLE phases (name TEXT NOT NULL, start_s REAL NOT NULL, end_s REAL, condition TEXT);

CREATE TABLE label_sets (name TEXT PRIMARY KEY, model_hash TEXT, classes TEXT NOT NULL);
CREATE TABLE events (
    label_set TEXT NOT NULL,
    label TEXT NOT NULL,
    start_frame INTEGER NOT NULL,
    end_frame INTEGER NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    confidence REAL NOT NULL,
    final_s REAL
);
CREATE TABLE reviewed (label_set TEXT NOT NULL, first_frame INTEGER NOT NULL, last_frame INTEGER NOT NULL);

-- Frames that the live pipeline never saw, and whether it restarted after them.
CREATE TABLE interruptions (first_frame INTEGER NOT NULL, last_frame INTEGER NOT NULL, restarted INTEGER NOT NULL);
-- Where a reviewer picked another person than frames.followed. Later rows win.
CREATE TABLE follow_corrections (first_frame INTEGER NOT NULL, last_frame INTEGER NOT NULL, tracking_id TEXT NOT NULL);
PRAGMA user_version = 1
