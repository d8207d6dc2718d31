import os
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def reference():
    """Other people's data sets, which the project does not ship."""
    if not os.environ.get("REFERENCE_DATA"):
        pytest.skip("set REFERENCE_DATA to the folder that holds kth/ and public/")
    return Path(os.environ["REFERENCE_DATA"]).resolve()


@pytest.fixture(params=range(4))
def rng(request):
    """A property is tried on four fixed streams of random inputs."""
    return np.random.default_rng(request.param)


@pytest.fixture
def write(tmp_path):
    def write(content, name="file.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write
