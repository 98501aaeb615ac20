import pytest

from maps.formats import ImportOptions, read_map


@pytest.fixture
def import_content(tmp_path):
    """Return a function that imports `content` from a file whose name does not indicate the format."""

    def import_content(content, **options):
        path = tmp_path / "map.dat"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_map(path, ImportOptions(**options))

    return import_content
