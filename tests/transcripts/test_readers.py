"""The samples were written by the real clients, against a scripted model."""

from datetime import date

import pytest

from learnings_loop.clients.transcripts.corrections import classify
from learnings_loop.clients.transcripts.runs import open_run, recent
from tests.support import SAMPLES, write
from tests.transcripts.builder import rollout

WRONG = "No, that's wrong: the delimiter is a semicolon."
BOTH = {"csv-import", "release-notes"}


def events(pattern, kind=None):
    found = open_run(min(SAMPLES.glob(pattern))).events()
    return [event for event in found if kind in (None, event.kind)]


@pytest.mark.parametrize(
    ("pattern", "skills", "corrections", "outcomes"),
    [
        (
            "claude-2.1.358/interactive/*.jsonl",
            BOTH,
            [WRONG, "Actually, use tabs instead.", "Don't create files, just print it."],
            [("release-notes", True), ("", False)],
        ),
        (
            "claude-2.1.358/foreground-agent/*.jsonl",
            {"release-notes"},
            [],
            [("release-notes", True)],
        ),
        ("claude-2.1.358/plugin-skill/*.jsonl", {"reflect"}, [], []),
        ("claude-2.1.358/escape-excerpt.jsonl", set(), [], []),
        ("claude-2.1.76/*.jsonl", BOTH, [WRONG], [("release-notes", True)]),
        ("codex-0.177.4/interactive/*", BOTH, [WRONG], [("csv-import", True)]),
        ("codex-0.177.4/default-model/*", {"csv-import"}, [], [("", True)]),
        ("codex-0.144.5/*", BOTH, [WRONG], []),
    ],
)
def test_each_sample(pattern, skills, corrections, outcomes):
    assert {event.skill for event in events(pattern, "skill")} == skills
    assert [event.text for event in events(pattern, "correction")] == corrections
    assert [(event.skill, event.succeeded) for event in events(pattern, "outcome")] == outcomes


def test_only_typed_prompts_count_and_each_once():
    assert [event.text for event in events("claude-2.1.358/interactive/*.jsonl", "prompt")] == [
        *("Import data.csv please", "Delegate the row check", "Delegate the broken check"),
        *("Use a skill that is missing", "Work slowly", "Create a marker file"),
    ]
    assert [event.text for event in events("codex-0.177.4/interactive/*", "prompt")] == [
        *(
            "Import data.csv with $csv-import",
            "Write the changelog",
            "Delegate the row check",
            "Think slowly",
        ),
    ]


def test_folders_are_absolute_and_a_read_counts_once():
    assert [e.folder for e in events("codex-0.177.4/default-model/*", "skill")] == [
        "/home/dev/project/.agents/skills/csv-import"
    ]
    assert events("codex-0.144.5/*", "skill")[1].folder == "/home/dev/.agents/skills/release-notes"


def test_a_forked_sub_agent_does_not_repeat_its_parent():
    assert [event.kind for event in events("codex-0.177.4/default-model/*d9c5*")] == ["assistant"]


@pytest.mark.parametrize("pattern", ["claude-2.1.358/plugin-skill/*.jsonl", "codex-0.144.5/*"])
def test_unknown_huge_and_half_written_lines_are_skipped(work, pattern):
    data = min(SAMPLES.glob(pattern)).read_bytes()
    noise = (
        b'{"type":"future"}\n[1]\n\xff\n{"type":"user","message":7}\n"' + b"x" * 9_000_000 + b'"\n'
    )
    assert list(
        open_run(write(work / "t.jsonl", data + noise + b'{"type":"us')).events()
    ) == events(pattern)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *(
            (text, "prompt")
            for text in (
                "no errors in the log",
                "Great, next do the footer",
                "No, thanks.",
                "Don't forget the docs",
                "Now stop the server",
                "Is that wrong?",
            )
        ),
        *(
            (text, "correction")
            for text in (
                "No, use uv here",
                "That’s not what I asked for",
                "You forgot the tests",
                "Non, utilise pnpm",
                "Use uv, not pip",
                "Stop adding comments",
            )
        ),
    ],
)
def test_corrections(text, kind):
    assert classify(text, in_reply=True).kind == kind


def test_an_opening_instruction_is_no_correction():
    assert classify("Never touch the vendor folder.", in_reply=False).kind == "prompt"


CORRECTIONS = """
不对，应该放在 src 下面
不是这个文件，是另一个
不是删除，而是归档
你搞错分支了
不是让你用 make 吗？
請不要修改測試
别再加注释了
我说的是生产环境
应该用 UTC 而不是本地时间
这样不对
いや、先にテストを書いて
違います。ポートは8080です
そうじゃなくて、関数ごと消して
yarn ではなく bun を使ってください
勝手にコミットしないで
タブにしてって言ったよね
その日付、間違っています
아니요, 로그는 남겨 두세요
그게 아니고 설정을 바꿔
pip 말고 uv 써
주석은 지우지 마세요
main이 아니라 dev 브랜치에 올려
탭으로 하라고 했잖아
경로가 틀렸어
"""
NEAR_MISSES = """
不是很急，明天也行
不错，继续吧
不用了，谢谢
别担心，慢慢来
别忘了更新文档
别的文件也看一下
不要紧，接着做
不对称加密怎么配置？
这样写对不对？
错误日志在哪里
不是吗？我觉得可以
把提示改成“不要关闭窗口”
いや、大丈夫です
いやー、助かりました
違うファイルも確認して
違いを説明して
これは間違っていますか？
本体だけじゃなくてテストも書いて
更新を忘れないでください
問題ないです
「触らないで」と表示して
아니면 다른 방법도 있을까?
아니요, 괜찮아요
코드뿐만 아니라 문서도 고쳐 줘
걱정하지 마세요
잊지 말고 커밋해 줘
이게 틀렸어?
마지막 줄을 보여 줘
"""


def test_corrections_in_chinese_japanese_and_korean():
    for lines, kind in ((CORRECTIONS, "correction"), (NEAR_MISSES, "prompt")):
        said = lines.strip().splitlines()
        assert [text for text in said if classify(text, in_reply=True).kind != kind] == []
    for opening in ("不要修改测试", "テストは触らないで", "테스트는 건드리지 마"):
        assert classify(opening, in_reply=False).kind == "prompt"


def test_archived_runs_are_read_and_compressed_ones_reported(home):
    archive = home / ".codex/archived_sessions"
    paths = [rollout(home / ".codex/sessions/2026", "a"), rollout(archive, "b", days=1)]
    write(archive / f"{paths[1].name}.zst", b"has been unpacked")
    compressed, problems = write(archive / "rollout-c.jsonl.zst", b"\x28\xb5\x2f\xfd"), []
    assert [run.path for run in recent([], date.today(), 30, problems=problems)] == paths
    assert [(problem.file, problem.code) for problem in problems] == [(compressed, "compressed")]
