"""The Hexwend application: campaign storage, map rendering, the GUI and the command line."""
