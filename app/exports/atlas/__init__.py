"""The atlas: one self-contained HTML file with the players' page, its data and its tiles."""
