"""Journey planning, and forecasting in worker processes."""
