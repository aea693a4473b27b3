import shutil

import pytest


@pytest.fixture
def here(tmp_path, examples, monkeypatch):
    """The folder in which `run` runs, with the example sites in it."""
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path
