"""Browser tests. This file makes pytest treat them as a package, which is the scope of the `browser` fixture."""
