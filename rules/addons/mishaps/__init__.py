"""Travel mishaps, based on Luke Gearing's "Travel Too!". They can be enabled under any rule set."""
