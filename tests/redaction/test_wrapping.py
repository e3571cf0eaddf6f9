import random
import subprocess

import pytest

from learnings_loop.commands.redact import MAX_LINE_MB
from learnings_loop.redaction import clean, redact, redact_lines
from tests.benchmarks.redaction_cases import generate
from tests.benchmarks.redaction_scoring import leaks
from tests.support import command, run, token

VALUE = token("", 10) + "7x"
MASK = "[REDACTED-SECRET]"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n"])
@pytest.mark.parametrize(
    "text",
    [
        "- The staging password is\n  § until Friday.\n",
        "- The staging password is\n§ until Friday.",
        "1. The password\n\tof staging\n\tis §.",
        "> The password is\n> §.",
        "Type §\nwhen it asks for the password.",
        'Set password="§\n  §" there.',
        "deploy --password \\\n  § --yes",
    ],
)
def test_a_cue_reaches_over_a_wrapped_line(text, ending):
    text = text.replace("\n", ending)
    assert clean(text.replace("§", VALUE)) == text.replace("§", MASK)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "API_TOKEN=\\\n§",
        "- Run `API_TOKEN=\\\n  \\\n  § make`.",
        'API_TOKEN=\\\n  "§" make',
        "API_TOKEN=§\\\n§ make",
        "API_TOKEN=\n  §",
        "# API_TOKEN=\\\n#   §",
        "set API_TOKEN=^\n§",
        "mysql -p\\\n§ db",
        "secret: >-\n  §",
        'secret = (\n    "§"\n)',
        "The password is\\\n§.",
    ],
)
def test_a_plain_word_on_a_continued_line_is_masked(text, ending):
    text = text.replace("\n", ending)
    assert clean(text.replace("§", "lantern")) == text.replace("§", MASK)


def test_an_empty_value_does_not_take_the_next_line():
    text = "API_TOKEN=\nREGION=north\n"
    assert clean(text) == text


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n- ", "\n  * ", "\n2. ", "\n## ", "\n```\n"])
def test_a_new_block_starts_afresh(gap):
    text = f"- Ask what the password is{gap}{VALUE} is the build."
    assert redact(text) == (text, ())


def test_the_kind_is_reported_on_the_line_of_the_value():
    results = redact_lines(["- The password is", f"  {VALUE}", "  for now.", ""])
    assert [result.kinds for result in results] == [(), ("SECRET",), (), ()]


def test_what_is_masked_in_one_line_is_masked_however_it_is_wrapped():
    rng = random.Random(0)
    for case in generate():
        first, *words = case["text"].split(" ")
        gaps = [rng.choice([" ", "\n  ", "\r\n"]) if w[1:] and w[0] != "#" else " " for w in words]
        text = "- " + first + "".join(map(str.__add__, gaps, words))
        masked = clean(text)
        assert masked.count("\n") == text.count("\n")
        assert clean(masked) == masked
        for secret in case["secrets"]:
            assert not leaks(secret, " ".join(masked.split())), text


def test_a_paragraph_with_no_end_is_read_in_parts_that_overlap():
    lines = ["the password is", VALUE, "and that is all. " * 9] * 1000
    source = iter(lines)
    results = redact_lines(source)
    first = next(results)
    assert source.__length_hint__() > len(lines) / 2
    assert [line.text for line in (first, *results)] == [s.replace(VALUE, MASK) for s in lines]


def test_the_filter_answers_a_writer_that_waits_and_remembers_the_cue():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command("redact"), text=True, **pipes) as process:
        for line in ("The password is\n", f"  {VALUE}\n"):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == line.replace(VALUE, MASK)


def test_the_filter_refuses_a_line_past_its_limit():
    done = run("redact", stdin="first\n" + "a" * ((MAX_LINE_MB << 20) + 1), code=2)
    assert done.stdout == "first\n"
    assert f"line 2 is longer than {MAX_LINE_MB} MB" in done.stderr
