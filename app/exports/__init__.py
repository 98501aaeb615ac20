"""Export of the map, the journey, the journal and the key. `registry` lists the formats."""
