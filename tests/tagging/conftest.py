import pytest
from tagging.samples import SAMPLE

import mboe


@pytest.fixture
def write(tmp_path):
    def written(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return written


@pytest.fixture
def gold(tmp_path):
    """The sample in the GUA-SPA format."""
    mboe.write_documents(SAMPLE, tmp_path / "gold.txt")
    return tmp_path / "gold.txt"
