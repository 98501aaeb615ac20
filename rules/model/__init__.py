"""The immutable game state, and the orders and events that a step consumes and produces."""
