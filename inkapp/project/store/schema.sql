-- Format 1. Columns typed JSON_TEXT hold JSON. AUTOINCREMENT keeps an id from ever being reused,
-- which lets undo put a row back under its old id. Later formats are migrations, in versions.py.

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
    note TEXT NOT NULL DEFAULT '',
    tags JSON_TEXT NOT NULL DEFAULT '[]',
    writer TEXT,
    width INTEGER,                           -- of an upright picture; NULL until it is read
    height INTEGER,
    fingerprint TEXT,                        -- SHA-256 of the source; NULL until it is read
    revision INTEGER NOT NULL DEFAULT 0,     -- only ever grows, through undo too
    doubt REAL,                              -- 1 - the lowest confidence in the suggestion
    correction_count INTEGER NOT NULL DEFAULT 0,
    declined INTEGER NOT NULL DEFAULT 0,     -- 1 once the model's labelling has been discarded
    scatter INTEGER NOT NULL DEFAULT 0,      -- 1 if the source holds only points, and no ink
    traced_from INTEGER REFERENCES items,    -- the picture under a drawing that was traced from it
    title TEXT,                              -- the name of such a drawing
    listed INTEGER NOT NULL DEFAULT 1,       -- 0 if it holds no work and its source is gone or taken
    UNIQUE (path, page)
);
CREATE INDEX items_by_status ON items (status, id) WHERE listed;
CREATE INDEX items_by_picture ON items (traced_from) WHERE traced_from IS NOT NULL;

-- Rows are never deleted.
CREATE TABLE classes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    aliases JSON_TEXT NOT NULL DEFAULT '[]', -- earlier names
    colour TEXT NOT NULL,                    -- #rrggbb
    role TEXT,                               -- node, connector, text; NULL goes by the name
    listed INTEGER NOT NULL DEFAULT 0,       -- 0 once removed, or once adding it has been undone
    merged_into INTEGER REFERENCES classes
);

-- Bulk data, such as samples and masks. Rows are never changed, so history need not copy them.
CREATE TABLE blobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    data BLOB NOT NULL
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

-- Confirmed work. The geometry of shape "ink" is [[stroke id, start, stop], ...], half-open.
-- That of a polygon, box or point is {points: [[x, y], ...]}. That of a mask is {bounds: [left, top,
-- right, bottom]}, and its blob holds those pixels row by row, a bit each, high bit first, in zlib.
CREATE TABLE objects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items,
    class INTEGER NOT NULL REFERENCES classes,
    origin TEXT NOT NULL,                    -- user, model, import, tracing
    shape TEXT NOT NULL,                     -- ink, mask, polygon, box, point
    geometry JSON_TEXT NOT NULL,
    blob INTEGER REFERENCES blobs,
    position REAL NOT NULL DEFAULT 0,        -- stacking order, then id
    hidden INTEGER NOT NULL DEFAULT 0,
    locked INTEGER NOT NULL DEFAULT 0,
    attributes JSON_TEXT NOT NULL DEFAULT '{}',
    curves JSON_TEXT NOT NULL DEFAULT '[]',  -- of fitted or tidied ink: [[kind, [[x, y], ...]], ...]
    segments JSON_TEXT NOT NULL DEFAULT '[]' -- of tidied ink: [{ink, form, shares, curves}, ...]
);
CREATE INDEX objects_by_item ON objects (item);
CREATE INDEX objects_by_class ON objects (class);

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

-- What the user told inference. The geometry of a correction to ink is a list of ink geometries.
-- A hint on a picture has that of its shape, a scribble with a radius too, and no class if it marks
-- the background.
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items,
    position INTEGER NOT NULL,               -- oldest first
    kind TEXT NOT NULL,                      -- class, together, apart, scribble, point, box,
                                             -- clean, "carried " and a shape
    class INTEGER REFERENCES classes,
    object INTEGER REFERENCES objects DEFERRABLE INITIALLY DEFERRED,
    geometry JSON_TEXT NOT NULL,
    blob INTEGER REFERENCES blobs
);
CREATE INDEX corrections_by_item ON corrections (item, position);
CREATE INDEX corrections_by_object ON corrections (object) WHERE object IS NOT NULL;

-- The pending suggestion of each item. It is no part of the history.
CREATE TABLE suggestions (
    item INTEGER PRIMARY KEY REFERENCES items,
    revision INTEGER,                        -- the one it was computed for; NULL if out of date
    model INTEGER,                           -- the one then in use, which may since be gone
    exact INTEGER NOT NULL,
    objects JSON_TEXT NOT NULL,              -- [{class, shape, geometry, confidence}, ...]
    data BLOB                                -- the objects' blobs in turn, each `bytes` long
);

-- A kind of item with no model in use has its default: the built-in one for ink, none for pictures.
-- Old rows are thinned out.
CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    number INTEGER NOT NULL,                 -- counts the models of its kind
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    in_use INTEGER NOT NULL DEFAULT 0,
    making TEXT NOT NULL,                    -- updated, retrained, file, empty
    base INTEGER,                            -- the model that its line began with; NULL if default
    learned JSON_TEXT NOT NULL DEFAULT '[]', -- every item that it may have learned from
    curve JSON_TEXT NOT NULL DEFAULT '[]',   -- training losses
    data BLOB NOT NULL
);

-- What the latest cross-validation made of each object. It is no part of the history.
CREATE TABLE predictions (
    item INTEGER NOT NULL REFERENCES items,
    object INTEGER PRIMARY KEY,              -- may since have been deleted
    class_name TEXT NOT NULL,
    confidence REAL NOT NULL
);

CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label TEXT NOT NULL,
    item INTEGER REFERENCES items,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    undone INTEGER NOT NULL DEFAULT 0,
    changes JSON_TEXT NOT NULL               -- [[table, row id, before, after], ...]
);
CREATE INDEX steps_by_state ON steps (undone, id);
CREATE INDEX steps_by_item ON steps (item);
