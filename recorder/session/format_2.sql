-- What format 2 adds to schema.sql. Every table of format 1 is as it was.
CREATE TABLE label_origins (
    label_set TEXT PRIMARY KEY,
    role TEXT NOT NULL,             -- live, analysis, coding, agreed or archive
    author TEXT NOT NULL,           -- a model's hash, a coder's name, or 'archive'
    based_on TEXT                   -- the set that a coder started from
);
-- Frames about which a set says nothing.
CREATE TABLE holes (label_set TEXT NOT NULL, first_frame INTEGER NOT NULL, last_frame INTEGER NOT NULL);
-- What a coder had done on someone who is no longer followed there. It comes back when they are followed again.
CREATE TABLE aside_events AS SELECT *, '' AS tracking_id FROM events WHERE 0;
CREATE TABLE aside_reviewed AS SELECT *, '' AS tracking_id FROM reviewed WHERE 0;
-- A set is blind if it 'began' so and is not 'broken'. An edit breaks it once the blind has been 'lifted'.
CREATE TABLE blinding (label_set TEXT NOT NULL, step TEXT NOT NULL);
-- A coder's note on the event with this class and these frames.
CREATE TABLE event_notes (
    label_set TEXT NOT NULL,
    label TEXT NOT NULL,
    start_frame INTEGER NOT NULL,
    end_frame INTEGER NOT NULL,
    text TEXT NOT NULL
);
-- For an agreed set: a coder's event that was disputed, and as text whose view was taken.
CREATE TABLE decisions AS SELECT * FROM event_notes WHERE 0;
-- A class that a set gained later has a row of frames 0 to 0, and one for each review since.
CREATE TABLE late_classes (
    label_set TEXT NOT NULL,
    first_frame INTEGER NOT NULL,
    last_frame INTEGER NOT NULL,
    label TEXT NOT NULL
);
-- At most one row. The paths are bytes, as a file's name need not be text.
CREATE TABLE film (
    path BLOB NOT NULL,
    relative_path BLOB NOT NULL,    -- from the session's folder
    size INTEGER NOT NULL,          -- in bytes
    time_s REAL NOT NULL,           -- one moment, on the recording's clock
    film_s REAL NOT NULL,           -- and on the film's
    second_time_s REAL,             -- another, where the clocks drift
    second_film_s REAL
);
CREATE INDEX events_in_order ON events (label_set, start_frame);
PRAGMA user_version = 2
