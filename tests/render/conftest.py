import pytest


@pytest.fixture(autouse=True)
def qt_application(qapp):
    """Create the Qt application for every test, because font loading requires one."""
    return qapp
