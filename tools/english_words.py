"""Makes the reader's list of English words from SCOWL, which Debian packages as `scowl`.

python -m tools.english_words /usr/share/dict/scowl
"""

import sys
from pathlib import Path

LEVELS = 10, 20, 35
SHORTEST = 3
LIST = Path(__file__).parents[1] / "resources" / "english.txt"


def main(folder: Path) -> None:
    """Write a paragraph for each level, from the commonest words."""
    levels = []
    for level in LEVELS:
        files = (folder / f"{kind}-words.{level}" for kind in ("english", "american", "british"))
        words = {word for file in files for word in file.read_text("utf-8").split()}
        plain = (word for word in words if word.isascii() and word.isalpha() and word.islower())
        levels.append("".join(f"{word}\n" for word in sorted(plain) if len(word) >= SHORTEST))
    LIST.write_text("\n".join(levels), newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
