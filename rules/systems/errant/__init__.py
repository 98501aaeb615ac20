"""The Errant rule set, which divides travel into Travel Turns."""
