import pytest

from learnings_loop.matching.verdict import compare
from tests.benchmarks import matching

PAIRS = """
conflict
Send the access token to the API and not the ID token.
Send the ID token to the API and not the access token.

same
The return URL must match the registered one exactly, slash included.
The return_url must match the registered one exactly, slash included.

same
Seed the loader each epoch before iterating, since the order comes from the epoch number.
Seed the loader every epoch before iterating, because the order comes from the epoch number.

same
Shift the 7-bit address left by one before sending it.
Shift the 7-bit address left by 1 before sending it.

same
Rows held in the cache expire at midnight.
Rows stored in the cache expire at midnight.

conflict
Logs are kept for fourteen days.
Logs are kept for 30 days.

related
A backup without the schema cannot be restored.
Save the schema with each backup, or the restore stops halfway.

same
Close the DB handle before forking a worker.
Close the database handle before forking a worker.

conflict
Cache the token
Do not cache the token

conflict
Wait 30 s
Wait 300 s

related
Avoid sudo
Never use sudo

conflict
Always use sudo.
Never use sudo.

conflict
Always run the linter before committing.
Never run the linter before committing.

conflict
Run migrations before the deploy.
Run the deploy before migrations.

related
Run migrations before the deploy.
Run the deploy after migrations.

conflict
Prefer yarn over npm in this repository.
Prefer npm over yarn in this repository.

conflict
Use uv instead of pip for installs.
Use pip instead of uv for installs.

conflict
Send the webhook signature in the header, not the body.
Send the webhook signature in the body, not the header.

conflict
Copy the config from staging to production.
Copy the config from production to staging.

related
Do not enable the cache in CI.
Disable the cache in CI.

conflict
Turn on retries for uploads.
Turn off retries for uploads.

conflict
The endpoint is idempotent.
The endpoint is not idempotent.

conflict
The call is thread-safe.
The call is thread-unsafe.

conflict
The export supports gzip.
The export doesn't support gzip.

conflict
The PDF renderer does not work.
The PDF renderer works.

lookalike
Rotate the staging database key before each release.
Rotate the production database key before each release.

lookalike
Retry uploads on timeout with backoff.
Retry downloads on timeout with backoff.

lookalike
Staging allows 100 requests a second.
Production allows 500 requests a second.

lookalike
Pin node to the LTS line in the api service.
Pin node to the LTS line in the web service.

conflict
Il faut toujours vider le cache avant le déploiement.
Il ne faut jamais vider le cache avant le déploiement.

conflict
部署前需要清理缓存。
部署前不需要清理缓存。

conflict
部署之前先备份数据库
部署之后先备份数据库

conflict
超时时间设置为30秒
超时时间设置为60秒

same
部署之前必须先备份数据库，否则无法回滚。
部署之前必须要先备份数据库，否则无法回滚

conflict
Pin Python 3.10 for the build.
Pin Python 3.1 for the build.

conflict
Pin the SDK to v2 for uploads.
Pin the SDK to v3 for uploads.

same
Use tabs.
use tabs

same
Send the webhook signature in the header, not the body.
Send the webhook signature in the header and not in the body.

same
Always quote paths in shell scripts.
Always quote the paths in shell scripts!

conflict
The CLI has no --url flag for servers.
CORRECTION: the CLI does support --url for servers.

conflict
Set strict=true in the loader config.
Set strict=false in the loader config.

conflict
Run the tests with the cache.
Run the tests without the cache.

related
Use a timeout >= the poll interval.
Use a timeout <= the poll interval.

conflict
Use tabs for indentation.
Use spaces for indentation.

conflict
Always retry on a 429 response from the API.
Never retry on a 429 response from the API.

conflict
Use retries when the upstream is flaky.
Don't use retries when the upstream is flaky.

conflict
Stop using the legacy endpoint for refunds.
Use the legacy endpoint for refunds.

conflict
Cache the token, it saves a round trip.
Never cache the token, it expires early.

"""


@pytest.mark.parametrize("case", PAIRS.strip().split("\n\n"))
def test_verdicts(case):
    kind, earlier, later = case.split("\n")
    assert compare(earlier, later).kind == kind


def test_equal_amounts_in_other_units_do_not_conflict():
    assert (
        compare("The lease lasts 300 seconds.", "The lease lasts five minutes.").kind != "conflict"
    )


@pytest.mark.parametrize("name", matching.TUNED_ON)
def test_each_set_meets_the_targets(name, work):
    figures = matching.figures(matching.count(name, work).values())
    assert figures["promotions right"] >= 0.9
    assert figures["near copies found"] >= 0.75
    assert figures["conflicts merged"] == 0
    assert figures["conflict precision"] >= 0.85
    assert figures["conflict recall"] >= 0.65
    assert figures["repeats shown"] >= 0.6
    assert figures["twin in top three"] >= 0.85
