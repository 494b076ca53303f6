-- What format 3 adds to format 2, whose tables are as they were.
-- A blind coder's guess at the condition of the phase that had this span when they watched it.
CREATE TABLE ratings (rater TEXT NOT NULL, start_s REAL NOT NULL, end_s REAL NOT NULL, condition TEXT NOT NULL);
-- Coders who worked blind and have since been shown the rest. Their ratings can no longer change.
CREATE TABLE unblinded (coder TEXT NOT NULL);
-- At most one row, which only saves time: it can be deleted, and is passed over where it no longer fits.
CREATE TABLE measures (
    version INTEGER NOT NULL,       -- of the way of measuring
    last_frame INTEGER NOT NULL,
    fps REAL NOT NULL,
    checksum INTEGER NOT NULL,      -- CRC-32 of the contents
    contents BLOB NOT NULL          -- MessagePack, which only that version need be able to read
);
-- smglive never changes a frame, but another program might.
CREATE TRIGGER frame_changed AFTER UPDATE ON frames BEGIN DELETE FROM measures; END;
CREATE TRIGGER frame_deleted AFTER DELETE ON frames BEGIN DELETE FROM measures; END;
CREATE TRIGGER body_changed AFTER UPDATE ON bodies BEGIN DELETE FROM measures; END;
CREATE TRIGGER body_deleted AFTER DELETE ON bodies BEGIN DELETE FROM measures; END;
PRAGMA user_version = 3
