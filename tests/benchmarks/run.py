"""Print every benchmark figure: python3 tests/benchmarks/run.py [GROUP...] [--library PATH]"""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:1] = [str(ROOT), str(ROOT / "scripts")]

from tests.benchmarks import harness, matching, redaction, speed  # noqa: E402

GROUPS = {
    "redaction": redaction.report,
    "matching": matching.report,
    "core": speed.core,
    "side-by-side": speed.side_by_side,
    "routing": speed.routing,
    "capture": speed.capture,
    "mining": speed.mining,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", metavar="GROUP", nargs="*", help=", ".join(GROUPS))
    parser.add_argument(
        "--library", type=os.path.abspath, help="also time this library; it is only read"
    )
    parser.add_argument("--against", type=Path, help="another release's folder, for side-by-side")
    args = parser.parse_args()
    if unknown := set(args.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(unknown)}")
    print(
        f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, "
        f"{os.cpu_count()} cores"
    )
    with tempfile.TemporaryDirectory() as folder:
        bench = harness.Bench(Path(folder), args.library, args.against)
        os.environ["HOME"] = bench.env["HOME"]
        Path(bench.env["HOME"], ".gitconfig").write_text(
            "[user]\nname = B\nemail = b@example.invalid\n"
        )
        for group in args.groups or GROUPS:
            print(f"\n{group}")
            for name, figure in GROUPS[group](bench):
                print(f"  {name}: {figure}", flush=True)


if __name__ == "__main__":
    main()
