"""The map layers. Each is a function that draws on a `RenderSurface`."""
