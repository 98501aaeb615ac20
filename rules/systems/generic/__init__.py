"""The interpreter of rule sets that are defined in TOML. It names no game."""
