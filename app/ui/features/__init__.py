"""One module or package for each feature of the window."""
