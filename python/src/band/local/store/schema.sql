-- `position` is a table's sort key, and the value that a pagination cursor encodes.

CREATE TABLE accounts (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    handle TEXT NOT NULL,
    description TEXT,
    owner_id TEXT,  -- NULL for a user
    inserted_at TEXT NOT NULL,
    key_hash TEXT  -- NULL after deletion; the row is retained because messages reference it
);
CREATE INDEX accounts_by_owner ON accounts (owner_id);

CREATE TABLE rooms (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    title TEXT,
    task_id TEXT,
    inserted_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
);

CREATE TABLE members (
    position INTEGER PRIMARY KEY,
    room_id TEXT NOT NULL,
    account_id TEXT NOT NULL,
    role TEXT NOT NULL,
    execution_id TEXT NOT NULL,
    stopped INTEGER NOT NULL DEFAULT 0,
    UNIQUE (room_id, account_id)
);
CREATE INDEX members_by_room ON members (room_id);
CREATE INDEX members_by_account ON members (account_id);

CREATE TABLE messages (
    position INTEGER PRIMARY KEY,  -- the time of acceptance, in microseconds
    id TEXT NOT NULL UNIQUE,
    room_id TEXT NOT NULL,
    sender_id TEXT NOT NULL,
    message_type TEXT NOT NULL,
    inserted_at TEXT NOT NULL,
    attachments TEXT NOT NULL,
    metadata TEXT NOT NULL,
    content TEXT NOT NULL
);
CREATE INDEX messages_by_room ON messages (room_id);
CREATE INDEX messages_by_type ON messages (room_id, message_type);

-- The messages visible to each agent: those it sent, and text messages that mention it.
CREATE TABLE context (
    agent_id TEXT NOT NULL,
    room_id TEXT NOT NULL,
    message INTEGER NOT NULL,
    PRIMARY KEY (agent_id, room_id, message)
) WITHOUT ROWID;

CREATE TABLE deliveries (
    message INTEGER NOT NULL,
    agent_id TEXT NOT NULL,
    room_id TEXT NOT NULL,
    status TEXT NOT NULL,
    delivered_at TEXT,
    attempts TEXT NOT NULL,
    PRIMARY KEY (message, agent_id)
) WITHOUT ROWID;
CREATE INDEX deliveries_by_status ON deliveries (agent_id, room_id, status, message);

CREATE TABLE files (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    room_id TEXT NOT NULL,
    name TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    content_type TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (room_id, sha256)
);

-- Read access: the accounts that uploaded or received each file.
CREATE TABLE file_readers (
    file_id TEXT NOT NULL,
    account_id TEXT NOT NULL,
    PRIMARY KEY (file_id, account_id)
) WITHOUT ROWID;

-- A contact is stored as two rows, one per direction.
CREATE TABLE contacts (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    account_id TEXT NOT NULL,
    other_id TEXT NOT NULL,
    inserted_at TEXT NOT NULL,
    UNIQUE (account_id, other_id)
);

CREATE TABLE contact_requests (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    from_id TEXT NOT NULL,
    to_id TEXT NOT NULL,
    message TEXT,
    status TEXT NOT NULL,
    inserted_at TEXT NOT NULL
);
CREATE INDEX contact_requests_sent ON contact_requests (from_id, status);
CREATE INDEX contact_requests_received ON contact_requests (to_id, status);

CREATE TABLE memories (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    source_agent_id TEXT NOT NULL,
    scope TEXT NOT NULL,
    subject_id TEXT,
    system TEXT NOT NULL,
    type TEXT NOT NULL,
    segment TEXT NOT NULL,
    status TEXT NOT NULL,
    inserted_at TEXT NOT NULL,
    thought TEXT NOT NULL,
    metadata TEXT NOT NULL,
    content TEXT NOT NULL
);
CREATE INDEX memories_by_agent ON memories (source_agent_id);
CREATE INDEX memories_by_scope ON memories (scope, subject_id);
CREATE VIRTUAL TABLE memory_words USING fts5 (content, content='', tokenize='porter unicode61');

CREATE TABLE tasks (
    room_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    id TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (room_id, number)
);
CREATE INDEX tasks_by_state ON tasks (room_id, state, number);

CREATE TABLE boards (room_id TEXT PRIMARY KEY, document TEXT NOT NULL);

CREATE TABLE history (
    position INTEGER PRIMARY KEY,
    subject_id TEXT NOT NULL,  -- a task id, or the room id for a board
    document TEXT NOT NULL
);
CREATE INDEX history_by_subject ON history (subject_id);
