"""Single sign-on at a second real provider. tests/gitea has a third."""

import pytest

from lab.django_oidc import DjangoProvider
from leaving import bob_leaves_and_alice_stays


@pytest.mark.needs("django-oauth-toolkit")
def test_a_leavers_key_goes_though_django_goes_on_refreshing_his_tokens(master, server, scratch):
    with DjangoProvider(scratch / "django") as django:
        bob_leaves_and_alice_stays(master, server, django, scratch, vouches_for_leavers=True)
