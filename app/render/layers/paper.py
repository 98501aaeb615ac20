"""The paper grain texture layer."""

import random
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QImage

from app.render.surface import RenderSurface, create_alpha_image

_TEXTURE_SIZE_PX = 512


def draw_paper_grain(surface: RenderSurface) -> None:
    area = surface.area
    for x in range(-(area.x() % _TEXTURE_SIZE_PX), area.width(), _TEXTURE_SIZE_PX):
        for y in range(-(area.y() % _TEXTURE_SIZE_PX), area.height(), _TEXTURE_SIZE_PX):
            surface.painter.drawImage(x, y, _generate_texture())


@cache
def _generate_texture() -> QImage:
    """Return a seamlessly tiling texture of multi-octave sepia noise."""
    rng, noise = random.Random(1), np.zeros((1, 1), np.float32)
    for resolution, weight in ((5, 12), (16, 8), (64, 7), (170, 15), (_TEXTURE_SIZE_PX, 8)):
        octave = np.frombuffer(rng.randbytes(resolution**2), np.int8).reshape(resolution, resolution)
        noise = _upsample_grid(noise, resolution) + octave * np.float32(weight / 256)
    return create_alpha_image("#6e5023", np.clip(9 + noise, 0, 40).astype(np.uint8))


def _upsample_grid(grid: NDArray[np.float32], side: int) -> NDArray[np.float32]:
    """Return the square `grid` interpolated bilinearly to `side` values per side, wrapping at the edges."""
    fraction, integer_part = np.modf(np.arange(side, dtype=np.float32) * len(grid) / side)
    lower, upper = integer_part.astype(int), (integer_part.astype(int) + 1) % len(grid)
    grid = grid[:, lower] * (1 - fraction) + grid[:, upper] * fraction
    return np.asarray(grid[lower] * (1 - fraction[:, None]) + grid[upper] * fraction[:, None])
