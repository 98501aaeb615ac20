"""The step context and the interfaces that rule sets and add-ons implement."""
