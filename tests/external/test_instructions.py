"""Which of a project's instruction files the real clients load, and so where the addendum goes."""

import pytest

from tests.external.test_clients import offline  # noqa: F401
from tests.skills.test_instructions import LAYOUTS, lay_out
from tests.support import run

pytestmark = pytest.mark.external


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_client_gets_the_addendum_once_and_loses_nothing(offline, work, layout, client):  # noqa: F811
    lay_out(work, layout)
    before = offline.ask(client, "Hello.")
    run("wire", "project", "--apply")
    after = offline.ask(client, "Hello.")
    assert after.count(" recall project") == 1
    assert all(words in after for words in ("Use tabs.", "Be brief.") if words in before)
