-- Where each target that is a file is now. `target` never changes, so a running server keeps its history.
CREATE TABLE files (target TEXT PRIMARY KEY, path TEXT NOT NULL UNIQUE) STRICT;
-- The absolute paths by which admins have named it, with their symlinks.
CREATE TABLE file_names (name TEXT PRIMARY KEY, target TEXT NOT NULL REFERENCES files) STRICT;
INSERT INTO files SELECT target, target FROM (
    SELECT target FROM revisions UNION SELECT target FROM marks UNION SELECT target FROM served
    UNION SELECT target FROM profiles UNION SELECT target FROM proposals UNION SELECT target FROM retirements
) WHERE target LIKE '/%';
