"""The layered map renderer, shared by the canvas, the player window and every image export."""
