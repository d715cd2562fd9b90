"""Single sign-on at a real Gitea. scripts/test-gitea runs this."""

import pytest

from lab.gitea import Gitea
from leaving import bob_leaves_and_alice_stays


@pytest.mark.needs("gitea", "root")
def test_a_leavers_key_goes_though_gitea_answers_for_him_with_a_page(master, server, scratch):
    with Gitea(scratch / "gitea") as gitea:
        bob_leaves_and_alice_stays(master, server, gitea, scratch, vouches_for_leavers=False)
