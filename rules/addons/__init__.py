"""Optional rules that run on top of any rule set."""
