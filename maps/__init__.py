"""Hex maps and point-crawls, their features, and the party's knowledge of them."""
