"""Journey forecasting: route alternatives, food estimates and Monte Carlo simulation."""
