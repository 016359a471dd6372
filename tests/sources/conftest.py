import pytest


@pytest.fixture
def write(tmp_path):
    """Save text or bytes under a name, exactly as given, and return the path."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save
