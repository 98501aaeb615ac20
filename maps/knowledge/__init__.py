"""What a party knows of a map, and the player map that is derived from it."""
