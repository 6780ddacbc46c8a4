"""The code that docs/class.md gives, so that the tests run what an instructor would paste."""

import re
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "class.md"


def block_with(words):
    blocks = re.findall(r"^```\w+\n(.*?)\n```", PAGE.read_text(encoding="utf-8"), re.M | re.S)
    (block,) = [block for block in blocks if words in block]
    return block
