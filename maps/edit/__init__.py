"""Map editing. Functions here never modify a map; they return the changes to apply."""
