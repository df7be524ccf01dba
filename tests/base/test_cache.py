"""The cache refuses work whose result could depend on more than its key."""

import pytest

from render.base.cache import Cache

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_a_cache_refuses_work_that_could_read_what_its_key_leaves_out():
    unseen = 2
    with pytest.raises(TypeError, match="as arguments"):
        Cache(1).call(None, lambda owner, number: number * unseen, 3)
