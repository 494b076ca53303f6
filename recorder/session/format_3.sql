-- What format 3 adds to format 2, whose tables are as they were.
-- A blind coder's guess at the condition of the phase that had this span when they watched it.
CREATE TABLE ratings (rater TEXT NOT NULL, start_s REAL NOT NULL, end_s REAL NOT NULL, condition TEXT NOT NULL);
-- Coders who worked blind and have since been shown the rest. Their ratings can no longer change.
CREATE TABLE unblinded (coder TEXT NOT NULL);
PRAGMA user_version = 3
