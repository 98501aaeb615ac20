"""The open campaign: its commands, undo history, file storage and player-visible projection."""
