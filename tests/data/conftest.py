import pytest

from dsep.design import Model
from dsep.design.data import read_cases

CHAIN = Model("X -> M -> Y")


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and read its cases."""

    def read(content, model=CHAIN, name="cases.csv", **options):
        (path := tmp_path / name).write_bytes(
            content if type(content) is bytes else content.encode()
        )
        return read_cases(model, path, **options)

    return read
