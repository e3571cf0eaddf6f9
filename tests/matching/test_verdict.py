import random

import pytest

from learnings_loop.matching.verdict import CONFLICT, RELATED, SAME, compare
from tests.benchmarks import matching


def pairs(table):
    """Each line is a sentence in which `{this|that}` gives its two versions."""
    found = []
    for line in table.strip().splitlines():
        start, *parts = line.split("{")
        versions = [start, start]
        for part in parts:
            choices, rest = part.split("}")
            versions = [text + choice + rest for text, choice in zip(versions, choices.split("|"))]
        found.append(tuple(versions))
    return found


NEAR_COPIES = """
{Use tabs.|use tabs}
Always quote {|the }paths in shell scripts{.|!}
Send the webhook signature in the header{,| and} not the body.
Seed the loader {each|every} epoch, {since|because} the order comes from the epoch number.
Shift the 7-bit address left by {one|1} before sending it.
Close the {db|database} handle before {forking|you fork} a worker.
Rows {held|stored} in the cache expire at midnight.
{Do not|Don't} mock the clock in {a test|tests} that {measures|measure} a time{|-}out.
{Run|Seen again today: run} {make clean|`make clean`} after switching branches.
Flush the writer before reading its file{| (hit this in the exporter too)}.
The token is stored in {plain text|plaintext} in the state file.
Wait {5s|5 s} after the restart before probing the port.
{Never|NEVER} edit the generated client by hand.
The daemon {only reads|reads only} its settings at start-up.
{Il faut|Il faut toujours} vider le cache avant le déploiement.
部署之前必须先备份数据库{，| }否则无法回滚{。|}
"""

CONFLICTS = """
{Cache|Do not cache} the token
Wait {30|300} s
{Always use|Never use} sudo.
{Avoid|Use} sudo in the install script.
{Stop using|Use} the legacy endpoint for refunds.
The rule {applies|does not apply} to archived files.
The export {supports|doesn't support} gzip.
The PDF renderer {does not work|works}.
Run the tests {with|without} the cache.
{Cache|Never cache} the token, it {saves a round trip|expires early}.
Logs are kept for {fourteen|30} days.
Pin Python {3.10|3.1} for the build.
Pin the SDK to {v2|v3} for uploads.
Run the suite with --workers={4|2} on the shared runner.
Turn {on|off} retries for uploads.
Set strict={true|false} in the loader config.
The call is {safe|unsafe} across threads.
Rebuild the index {if|unless} the schema changed.
Sign the archive {before|after} compressing it.
Run {migrations|the deploy} before {the deploy|migrations}.
Prefer {yarn|npm} over {npm|yarn} in this repository.
Use {uv|pip} instead of {pip|uv} for installs.
Send the webhook signature in the {header|body}, not the {body|header}.
Copy the config from {staging|production} to {production|staging}.
{The CLI has no|CORRECTION: the CLI does have a} --url flag for servers.
{The agent cannot run|Correction to the entry above: the agent now runs} hooks on Windows.
Il {faut toujours|ne faut jamais} vider le cache avant le déploiement.
部署前{|不}需要清理缓存。
部署之{前|后}先备份数据库
超时时间设置为{30|60}秒
"""

NEITHER = """
{Avoid|Never use} sudo
{Do not enable|Disable} the cache in CI.
Run {migrations before the deploy|the deploy after migrations}.
{Lint before you push|Before you push, lint}.
The lease lasts {300 seconds|five minutes}.
{Staging|Production} allows {100|500} requests a second.
Rotate the {staging|production} database key before each release.
If the build {fails, read the log|does not fail, tag the commit}.
Set the pool to {10 for reads and 2 for writes|ten for reads and two for the writes, at most}.
{Check|Correct rounding matters: check} the rounding mode of the totals.
"""

# Each of these must keep two lessons apart, however long the sentence around it.
MEANINGFUL = """
stream files {under|over} 5 MB
stream files {up to|from} 5 MB
keep {at least|at most} two replicas
retry {for|in} 5 minutes
retry {at|in} 5 seconds
raise the limit {to|by} 10
build {for|on} Linux
copy it {to|from} the bucket
retry {if|unless} it is locked
poll {while|until} it is locked
stop if {any|all} of the checks fail
need a tag {and|or} a branch
you {must|may} sign it
it {always fails|can fail} there
it is {not|not always} safe
do {not|not just} restart it
{few|a few} clients cope
use {our|their} key
the flag {is|was} needed
delete {|only }merged branches
delete the {|stale }branches
log the {calling|called} service
the proxy {calls|is called by} the gateway
the {proxy|gateway} calls the {gateway|proxy}
do not commit{ and|,} push
run git branch {-d|-D}
run git branch `{-d|-D}`
pass {--force|--force-with-lease}
pass {--cache|--no-cache}
check that the size {<|>} the limit
check that the size {<|<=} the limit
compare with {==|===}
test {ready|!ready}
sync {src|src/} to the host
run git add {.|..}
run `git add {.|}`
read {env|.env} first
use {http|https} for the mirror
use {ldap|ldaps} for the bind
type it as {String|string}
type it as {str|string}
query the `{user|users}` table
run `pkg {remove|delete}`
quote it as `{'$x'|"$x"}`
allow 5 {MB|Mb}
allow {1.5|15} seconds
use an offset of {5|-5}
write it in {C|C++}
choose plan {A|B}
send a {GET|PUT}
{note|not} the owner
den Cache {|nicht }leeren
das Licht {an|aus} schalten
borrar la caché {antes|después}
{|не }очищать кэш
キャッシュを削除{する|しない}
캐시를 {|안 }지운다
choisir {ou|où} publier
"""


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (kind, texts)
        for kind, table in ((SAME, NEAR_COPIES), (CONFLICT, CONFLICTS), (RELATED, NEITHER))
        for texts in pairs(table)
    ],
    ids=str,
)
def test_verdicts(kind, texts):
    assert compare(*texts).kind == kind


@pytest.mark.parametrize("texts", pairs(MEANINGFUL), ids=str)
def test_a_small_difference_that_matters_is_never_the_same(texts):
    frame = "When the nightly job publishes the report to the shared volume, {} before moving on."
    a, b = map(frame.format, texts)
    assert SAME not in (compare(a, b).kind, compare(b, a).kind)
    assert compare(a, a.replace("before moving", "before you move")).kind == SAME


@pytest.mark.parametrize("remark", ["(confirmed wrong)", "(on Windows only)", "(too slow)"])
def test_a_remark_that_limits_the_lesson_counts(remark):
    text = "Flush the writer before reading its file from another process"
    assert compare(f"{text}.", f"{text} {remark}.").kind != SAME


def test_a_difference_far_into_a_long_text_counts():
    start = "Check the queue and the workers. " * 100
    assert compare(f"{start}Keep the file.", f"{start}Drop the file.").kind != SAME


def test_an_unknown_word_added_anywhere_counts():
    rng = random.Random(0)
    for row in matching.rows("dev"):
        words = row["text"].split()
        words.insert(rng.randrange(len(words) + 1), "nicht")
        assert compare(row["text"], " ".join(words)).kind != SAME


def test_any_text_gets_a_verdict_and_sameness_has_no_direction():
    rng = random.Random(0)
    bits = "` ( ) , . - ' not the can only 5 5s ² 1.0 .0 = A un n't 不 é Again: ** have to".split()
    for _ in range(3000):
        a, b = (rng.choice(" ,").join(rng.choices(bits, k=rng.randrange(5))) for _ in "ab")
        assert (compare(a, b).kind == SAME) == (compare(b, a).kind == SAME), (a, b)
