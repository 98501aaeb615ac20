"""The schema and loader of rule settings, and the calendar."""
