-- What format 4 adds to format 3.
-- Which phase of the study's protocol it was, if any, and whether it is the person's baseline.
ALTER TABLE phases ADD COLUMN planned_id TEXT NOT NULL DEFAULT '';
ALTER TABLE phases ADD COLUMN is_baseline INTEGER NOT NULL DEFAULT 0;
UPDATE phases SET is_baseline = lower(trim(name)) = 'baseline';
PRAGMA user_version = 4
