-- Format 3. Columns typed JSON_TEXT hold JSON. AUTOINCREMENT keeps an id from ever being reused,
-- which lets undo put a row back under its old id. A `source` holds what an imported file said that
-- inkapp does not use, such as its own ids, by the name of the file's format.

CREATE TABLE settings (
    key TEXT PRIMARY KEY,
    value
);

-- Rows are never deleted.
CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT,                               -- relative, with "/"; NULL for a page drawn here
    page INTEGER NOT NULL DEFAULT 0,         -- of the file, or among the pages drawn here
    kind TEXT NOT NULL DEFAULT 'ink',        -- ink, image
    status TEXT NOT NULL DEFAULT 'new',      -- new, in progress, accepted, skipped, flagged
    partial INTEGER NOT NULL DEFAULT 0,      -- 1 if what is unmarked is unknown, not background
    conflicts INTEGER NOT NULL DEFAULT 0,    -- left by merges; with any, it does not count as accepted
    subset TEXT,                             -- train, val, test
    note TEXT NOT NULL DEFAULT '',
    tags JSON_TEXT NOT NULL DEFAULT '[]',
    writer TEXT,
    width INTEGER,                           -- of an upright picture; NULL until it is read
    height INTEGER,
    fingerprint TEXT,                        -- SHA-256 of the file; NULL until it is read
    content TEXT,                            -- a digest of the pixels or strokes alone
    file_state TEXT,                         -- the file's size, times and inode when it had that
    revision INTEGER NOT NULL DEFAULT 0,     -- only ever grows, through undo too
    edition INTEGER NOT NULL DEFAULT 0,      -- differs whenever the labels do; undo restores it
    doubt REAL,                              -- 1 - the lowest confidence among its suggestions
    correction_count INTEGER NOT NULL DEFAULT 0,
    scatter INTEGER NOT NULL DEFAULT 0,      -- 1 if the file holds only points, and no ink
    traced_from INTEGER REFERENCES items,    -- the picture under a drawing that was traced from it
    title TEXT,                              -- its name, in place of its file's
    listed INTEGER NOT NULL DEFAULT 1,       -- 0 if removed, or without both work and a file
    removed INTEGER NOT NULL DEFAULT 0,      -- 1 if the user took it out of the dataset
    subset_chosen INTEGER NOT NULL DEFAULT 0, -- 1 if the user set it, which no file overrules
    writer_chosen INTEGER NOT NULL DEFAULT 0,
    source JSON_TEXT NOT NULL DEFAULT '{}',
    UNIQUE (path, page)
);
CREATE INDEX items_by_status ON items (status, id) WHERE listed;
CREATE INDEX items_by_picture ON items (traced_from) WHERE traced_from IS NOT NULL;
CREATE INDEX items_in_conflict ON items (id) WHERE conflicts > 0;
CREATE INDEX items_by_content ON items (content) WHERE content IS NOT NULL;

-- Rows are never deleted.
CREATE TABLE classes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    aliases JSON_TEXT NOT NULL DEFAULT '[]', -- earlier names
    colour TEXT NOT NULL,                    -- #rrggbb
    role TEXT,                               -- node, connector, text; NULL goes by the name
    listed INTEGER NOT NULL DEFAULT 0,       -- 0 while it is only suggested, and once removed
    number INTEGER,                          -- its place in exports, given when it is listed
    number_fixed INTEGER NOT NULL DEFAULT 0, -- 1 if vacancies are to keep it at that very id
    position INTEGER,                        -- sorts the list of classes; NULL means `id`
    merged_into INTEGER REFERENCES classes,
    key TEXT,                                -- the digit that the user fixed for it
    kept_key TEXT,                           -- or else the one it had when others came or went
    hidden INTEGER NOT NULL DEFAULT 0,
    geometry TEXT,                           -- a shape, or "region"; NULL goes by its objects
    skeleton JSON_TEXT,                      -- {names: [...], edges: [[from, to], ...]}
    attributes JSON_TEXT NOT NULL DEFAULT '{}', -- {name: {type, choices}}
    source JSON_TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX classes_unlisted ON classes (id) WHERE NOT listed OR merged_into IS NOT NULL;

-- A token that differs whenever `classes` does, so that what is made from them can be kept.
CREATE TABLE class_edition (
    id INTEGER PRIMARY KEY,
    token INTEGER NOT NULL
);
CREATE TRIGGER class_added AFTER INSERT ON classes
    BEGIN REPLACE INTO class_edition VALUES (1, random()); END;
CREATE TRIGGER class_changed AFTER UPDATE ON classes
    BEGIN REPLACE INTO class_edition VALUES (1, random()); END;

-- Bulk data, such as samples and masks. Rows are never changed, so history need not copy them.
CREATE TABLE blobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    data BLOB NOT NULL
);

-- The blobs of masks that hold only the pixels which differ from an earlier mask.
CREATE TABLE patches (
    blob INTEGER PRIMARY KEY REFERENCES blobs,
    bounds JSON_TEXT NOT NULL,               -- of the pixels in `blob`
    base INTEGER NOT NULL REFERENCES blobs,  -- that of the earlier mask, which may be a patch too
    base_bounds JSON_TEXT NOT NULL,
    room INTEGER NOT NULL                    -- bytes left for patches until one is stored whole
);

-- A stroke that is moved or split is replaced by new ones.
CREATE TABLE strokes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items,
    position REAL NOT NULL,                  -- sorts the item's strokes into drawing order
    samples INTEGER NOT NULL REFERENCES blobs,  -- little-endian float64 rows: x, y, the channels
    channels JSON_TEXT NOT NULL              -- {name: {property: value}}, in column order
);
CREATE INDEX strokes_by_item ON strokes (item, position);

-- Labels, held suggestions and rejections, stacked in the order of their rows. The geometry of shape
-- "ink" is [[stroke id, start, stop], ...], half-open. That of a figure is {points: [[x, y], ...]}.
-- That of a mask is {bounds: [left, top, right, bottom]}, and its blob holds those pixels row by row,
-- a bit each, high bit first, in zlib, unless it is one of `patches`.
CREATE TABLE objects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items,
    uid INTEGER,                             -- its lasting id within the item; NULL means `id`
    state TEXT NOT NULL DEFAULT 'confirmed', -- confirmed, suggested, rejected
    class INTEGER REFERENCES classes,        -- NULL only if it is not confirmed
    origin TEXT NOT NULL,                    -- user, model, import, tracing
    proposer TEXT NOT NULL DEFAULT '',
    confidence REAL NOT NULL DEFAULT 1,
    changed INTEGER NOT NULL DEFAULT 0,      -- 1 if it replaced a suggestion that had been shown
    author TEXT,                             -- who last edited or confirmed it, if they gave a name
    edited TEXT,                             -- when, in UTC; NULL if that is not known
    shape TEXT NOT NULL,                     -- ink, or the name of a geometry
    geometry JSON_TEXT NOT NULL,
    blob INTEGER REFERENCES blobs,
    hidden INTEGER NOT NULL DEFAULT 0,
    locked INTEGER NOT NULL DEFAULT 0,
    attributes JSON_TEXT NOT NULL DEFAULT '{}',
    curves JSON_TEXT NOT NULL DEFAULT '[]',  -- of fitted or tidied ink: [[kind, [[x, y], ...]], ...]
    segments JSON_TEXT NOT NULL DEFAULT '[]', -- of tidied ink: [{ink, form, shares, curves}, ...]
    source JSON_TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX objects_by_item ON objects (item);
CREATE INDEX objects_by_uid ON objects (item, coalesce(uid, id));
CREATE INDEX objects_by_class ON objects (class, state);
CREATE INDEX objects_unconfirmed ON objects (item, state, confidence, class)
    WHERE state != 'confirmed';

-- The links that the user fixed. The others are found when they are needed.
CREATE TABLE links (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items,
    kind TEXT NOT NULL,                      -- source, target, describes
    object INTEGER NOT NULL REFERENCES objects DEFERRABLE INITIALLY DEFERRED,  -- connector or text
    other INTEGER REFERENCES objects DEFERRABLE INITIALLY DEFERRED  -- NULL if it is loose
);
CREATE INDEX links_by_item ON links (item);
CREATE INDEX links_by_object ON links (object);
CREATE INDEX links_by_other ON links (other);

-- What the user told a proposer. The geometry of a correction to ink is a list of ink geometries.
-- A hint on a picture has that of its shape, a scribble with a radius too, and no class if it marks
-- the background.
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items,
    position INTEGER NOT NULL,               -- oldest first
    kind TEXT NOT NULL,                      -- class, together, apart; scribble, point, box
    class INTEGER REFERENCES classes,
    geometry JSON_TEXT NOT NULL,
    blob INTEGER REFERENCES blobs
);
CREATE INDEX corrections_by_item ON corrections (item, position);

-- What the user has asked a proposer to keep answering.
CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items,
    proposer TEXT NOT NULL,
    class INTEGER REFERENCES classes,
    arguments JSON_TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX requests_by_item ON requests (item);

-- The latest answer to each item's question. It is no part of the history.
CREATE TABLE answers (
    item INTEGER PRIMARY KEY REFERENCES items,
    proposer TEXT NOT NULL,
    revision INTEGER,                        -- the one it was computed for; NULL if out of date
    models JSON_TEXT NOT NULL,               -- those then in use, which may since be gone
    exact INTEGER NOT NULL,
    doubt REAL,
    objects TEXT NOT NULL,                   -- a line of JSON each, like a row of `objects`
    data BLOB                                -- the objects' blobs in turn, each `bytes` long
);

-- Each item's objects and answer as packed records, which a search reads in one sweep. They are
-- worked out from the other tables, and are no part of the history.
CREATE TABLE summaries (
    item INTEGER PRIMARY KEY REFERENCES items,
    authors JSON_TEXT NOT NULL,              -- all that its objects have
    texts TEXT,                              -- a line for each object's transcription, if any has one
    objects BLOB NOT NULL                    -- a `search.summaries.RECORD` each
);

-- The items whose summaries are out of date. Whatever changes an object advances the revision.
CREATE TABLE unsummarised (
    item INTEGER PRIMARY KEY REFERENCES items
);
CREATE TRIGGER item_changed AFTER UPDATE OF revision, status, partial, scatter ON items
    BEGIN INSERT INTO unsummarised VALUES (new.id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER answer_changed AFTER UPDATE OF objects ON answers
    BEGIN INSERT INTO unsummarised VALUES (new.item) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER answer_removed AFTER DELETE ON answers
    BEGIN INSERT INTO unsummarised VALUES (old.item) ON CONFLICT DO NOTHING; END;

-- A role with no model in use has its built-in one, if there is any. Old rows are thinned out.
CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    role TEXT NOT NULL,                      -- symbols, regions, objects, words
    number INTEGER NOT NULL,                 -- counts the models of its role
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    in_use INTEGER NOT NULL DEFAULT 0,
    making TEXT NOT NULL,                    -- updated, retrained, file, empty
    base INTEGER,                            -- the model that its line began with; NULL if built in
    learned JSON_TEXT NOT NULL DEFAULT '[]', -- [[item, edition], ...]: all that it may have learned
    curve JSON_TEXT NOT NULL DEFAULT '[]',   -- training losses
    data BLOB NOT NULL
);

-- The classes that each role's model in use can suggest.
CREATE TABLE model_classes (
    role TEXT NOT NULL,
    class INTEGER NOT NULL REFERENCES classes,
    PRIMARY KEY (role, class)
);

-- What the latest cross-validation made of each object. It is no part of the history.
CREATE TABLE predictions (
    item INTEGER NOT NULL REFERENCES items,
    object INTEGER NOT NULL,                 -- a lasting id; the object may since have been deleted
    class_name TEXT NOT NULL,
    confidence REAL NOT NULL,
    PRIMARY KEY (item, object)
);

-- The possible mistakes that the latest check found. It is no part of the history.
CREATE TABLE findings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items,
    fault TEXT NOT NULL,                     -- class, doubled, missing, split, merged, regrouped, extent
    confidence REAL NOT NULL,
    labels JSON_TEXT NOT NULL,               -- the lasting ids of those in question
    digest TEXT NOT NULL,                    -- of the fault and of those labels as they were
    opinion JSON_TEXT NOT NULL               -- [{id, class, confidence, geometry}, ...] in their place
);

-- The findings that the user has dismissed, which later checks do not repeat.
CREATE TABLE kept_labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items,
    digest TEXT NOT NULL
);
CREATE INDEX kept_labels_by_item ON kept_labels (item, digest);

-- What each picture has had from the label files beside it, and in what state each drawing's own
-- file was last read. It is no part of the history.
CREATE TABLE sidecars (
    item INTEGER PRIMARY KEY REFERENCES items,
    stamp TEXT NOT NULL,                     -- the state of all those files when it was looked up
    problem TEXT NOT NULL DEFAULT '',        -- why its labels could not be read then
    digest TEXT NOT NULL DEFAULT '',         -- of the labels that it last took
    picture TEXT,                            -- its path then, by which they named it
    objects JSON_TEXT NOT NULL DEFAULT '[]'  -- their lasting ids
);
CREATE INDEX sidecars_by_picture ON sidecars (picture) WHERE picture IS NOT NULL;

-- What merges know of an item, both versions of each conflict included. See `project.merging`.
CREATE TABLE merges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER REFERENCES items,           -- NULL for the classes
    ledger INTEGER NOT NULL REFERENCES blobs, -- a `Ledger`, as MessagePack in zlib
    imported INTEGER REFERENCES blobs        -- that of its label file, once that was corrected
);
CREATE INDEX merges_by_item ON merges (item);

CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label TEXT NOT NULL,
    item INTEGER REFERENCES items,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    undone INTEGER NOT NULL DEFAULT 0,
    work INTEGER NOT NULL DEFAULT 0,         -- 1 if it changed or accepted the page, unlike a tag
    token INTEGER,                           -- random, to know it in a copy; NULL before format 3
    changes JSON_TEXT NOT NULL               -- [[table, row id, before, after], ...]
);
CREATE INDEX steps_by_state ON steps (undone, id);
CREATE INDEX steps_by_item ON steps (item);

-- The items that were changed by a step which has no `item` of its own.
CREATE TABLE step_items (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    item INTEGER NOT NULL REFERENCES items,
    work INTEGER NOT NULL,                   -- that of the step, whose row may be long to read
    PRIMARY KEY (step, item)
) WITHOUT ROWID;
CREATE INDEX step_items_by_item ON step_items (item, work);
