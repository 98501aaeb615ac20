"""Travel procedures that all rule sets share."""
