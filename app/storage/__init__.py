"""The SQLite campaign file: encoding, history, backups and migrations."""
