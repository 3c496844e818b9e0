-- Its revision has the target, the author and both texts.
CREATE TABLE pull_requests (
    run TEXT PRIMARY KEY REFERENCES revisions (run),
    branch TEXT NOT NULL,
    title TEXT NOT NULL,
    -- Both are NULL until the forge has answered.
    number INTEGER,
    url TEXT,
    state TEXT NOT NULL DEFAULT 'open'
) STRICT;
