"""The travel rules, implemented as a pure state transition."""
