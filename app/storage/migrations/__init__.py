"""Migration of campaign files from older formats. It works on raw JSON and imports no model class."""
