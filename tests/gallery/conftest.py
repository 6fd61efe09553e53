from functools import cache

import pytest

from dsep.gallery.catalogue import EXAMPLES, Example

remembered = cache(Example.run)


@pytest.fixture
def shown():
    """What an example shows. Each runs only once, however many tests look at it."""
    return lambda name: remembered(EXAMPLES[name])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder with the whole site in it."""
    from dsep.gallery.site import build_site

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Example, "run", remembered)
        return build_site(tmp_path_factory.mktemp("site") / "new" / "gallery").parent
