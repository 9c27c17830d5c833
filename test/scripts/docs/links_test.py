#!/usr/bin/env python3
"""Checks that every relative link in a Markdown file, and every docs/ path in any file, leads somewhere."""

import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
# Not all of the root, which may hold builds. Nor does this ask git, which an unpacked archive lacks.
FOLDERS = (".ci", "cmake", "cmd", "deploy", "docs", "hack", "pkg", "test")

CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`\n]*`")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?![a-z]+:)([^)\s]+)\)")
# A path from the root, also behind a variable such as $ROOT/, but not a part of a URL or of another path.
DOCS_PATH = re.compile(r"(?:(?<![\w./-])|(?<=ROOT/)|(?<=\}/))docs/[\w/-]+\.(?:md|png|svg)(?:#[\w-]+)?")


@functools.cache
def anchors_of(page: Path) -> set[str]:
    """Spells each heading as GitHub does, which numbers the repeated ones."""
    anchors: set[str] = set()
    for heading in HEADING.findall(CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))):
        anchor = plain = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{plain}-{repeats}"
        anchors.add(anchor)
    return anchors


def leads_somewhere(link: str, source: Path, base: Path) -> bool:
    path, _, anchor = link.partition("#")
    target = base / path if path else source
    if not anchor:
        return target.exists()
    return target.is_file() and anchor in anchors_of(target)


def broken_links(source: Path) -> Iterator[str]:
    text = source.read_text(encoding="utf-8", errors="replace")
    yield from (path for path in DOCS_PATH.findall(text) if not leads_somewhere(path, source, ROOT))
    if source.suffix == ".md":
        prose = CODE_SPAN.sub("", CODE_BLOCK.sub("", text))
        yield from (link for link in RELATIVE_LINK.findall(prose) if not leads_somewhere(link, source, source.parent))


def main() -> int:
    paths = [*ROOT.iterdir(), *(path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))]
    files = sorted(path for path in paths if path.is_file() and "node_modules" not in path.parts)
    broken = [(path, link) for path in files for link in sorted(set(broken_links(path)))]
    for path, link in broken:
        print(f"{path.relative_to(ROOT)}: {link} leads nowhere")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
