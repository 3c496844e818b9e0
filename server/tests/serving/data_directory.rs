//! The data directory: its modes, its size, its backups.
