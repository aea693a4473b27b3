import pytest

import wrapsmith


@pytest.fixture
def written(tmp_path):
    """`written(toml)` saves a wrapper's text as by-hand.toml, and loads it."""

    def written(text):
        path = tmp_path / "by-hand.toml"
        path.write_text(text, encoding="utf-8")
        return wrapsmith.load(path)

    return written
