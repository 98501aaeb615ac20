"""The syntaxes in which random tables are read. The entry points are `text_reader` and `file_reader`."""
