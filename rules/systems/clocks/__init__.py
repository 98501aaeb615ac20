"""Clocks & Duties: travel by the day, with duty rolls, the Travel Clock and the Danger Clock."""
