"""Markdown made of the lines that trip parsers."""

from hypothesis import strategies as st

_SOUND = [
    *("", "", "# Title", "## Patterns That Work", "## mistakes to avoid", "## Domain Knowledge"),
    *("### Detail", "## 2026-02-02", "## Other", "## See Also", "## Filter Override", "Prose."),
    *("- [2026-01-01] One.", "* 2026-01-02: Two.", "- **2026-01-03** Three.", "- Undated."),
    *("  wrapped", "  - nested", "- (none yet)", "<!-- note -->", "```\n## See Also\n- x\n```"),
]
_BROKEN = [
    "```",
    "~~~",
    "<!--",
    "-->",
    "---",
    "===",
    "<<<<<<< HEAD",
    "-",
    "\t- tab",
    "a\x0cb\u2028c",
]


def _joined(lines):
    return st.builds(
        lambda picked, end: "\n".join(picked) + end,
        st.lists(lines, max_size=14),
        st.sampled_from(["", "\n", "\n\n"]),
    )


lesson_files = _joined(st.sampled_from(_SOUND))
documents = _joined(st.sampled_from(_SOUND + _BROKEN))
