-- What format 4 adds to format 3.
-- The CRC-32 of every row of the other tables. checksums.py says how they are grouped, and adds the triggers.
CREATE TABLE checksums (
    table_name TEXT NOT NULL,
    block INTEGER NOT NULL,
    crcs BLOB,                      -- uint32 for each row, then one of those; NULL once the block has been changed
    PRIMARY KEY (table_name, block)
);
CREATE INDEX changed_blocks ON checksums (table_name) WHERE crcs IS NULL;
-- 0 where the film's times count from the start of its file. Before, they counted from its first key frame.
ALTER TABLE film ADD COLUMN counts_from_picture INTEGER NOT NULL DEFAULT 1;
-- Which phase of the study's protocol it was, if any, and whether it is the person's baseline.
ALTER TABLE phases ADD COLUMN planned_id TEXT NOT NULL DEFAULT '';
ALTER TABLE phases ADD COLUMN is_baseline INTEGER NOT NULL DEFAULT 0;
UPDATE phases SET is_baseline = lower(trim(name)) = 'baseline';
-- Sets that were drawn as a sample, to check other labels by.
CREATE TABLE samples (label_set TEXT NOT NULL);
-- For the agreed set: whose sets were settled, in which frames, and what they held there when settling began.
CREATE TABLE settling_coders (label_set TEXT NOT NULL, is_blind INTEGER NOT NULL, coder TEXT NOT NULL);
CREATE TABLE settling_reviewed AS SELECT *, '' AS coder FROM reviewed WHERE 0;
CREATE TABLE settling_events AS SELECT *, '' AS coder FROM events WHERE 0;
-- What they held when each stretch was last settled. Their edits since then are decisions too.
CREATE TABLE settled_events AS SELECT * FROM settling_events;
-- The modifiers of the event with this class and these frames, as a JSON object such as {"hand":"left"}.
CREATE TABLE event_modifiers AS SELECT * FROM event_notes WHERE 0;
-- A row for each edit of a part, such as 'details' or 'labels:ann', and one for the state that the first began from.
CREATE TABLE revisions (part TEXT NOT NULL, revision TEXT NOT NULL);
-- In a camera's session, these take the place of the bodies. Points are x, y, z in pixels, and NaN where missing.
CREATE TABLE landmarks (
    frame INTEGER NOT NULL,
    slot INTEGER NOT NULL,
    tracking_id TEXT NOT NULL,
    is_interpolated INTEGER NOT NULL,
    body BLOB NOT NULL,             -- float32[33][3]
    visibility BLOB NOT NULL,       -- float32[33]
    left_hand BLOB,                 -- float32[21][3], or NULL where it was not found
    right_hand BLOB
);
CREATE INDEX landmarks_by_frame ON landmarks (frame);
CREATE TRIGGER landmarks_changed AFTER UPDATE ON landmarks BEGIN DELETE FROM measures; END;
CREATE TRIGGER landmarks_deleted AFTER DELETE ON landmarks BEGIN DELETE FROM measures; END;
PRAGMA user_version = 4
