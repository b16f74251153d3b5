"""Puts finished files in place in one step, so that a reader or a crash never meets half of one."""

import contextlib
import ctypes
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ASIDE = ".writing-"
"""Starts the name of a folder that holds a draft."""


@contextlib.contextmanager
def writing(target: Path) -> Iterator[Path]:
    """A path to write to. It becomes `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=ASIDE) as aside:
        draft = Path(aside) / target.name
        yield draft
        flush(draft)
        replace(draft, target)


def flush(path: Path) -> None:
    """Without this, a power cut can keep a rename and lose the content."""
    if path.is_dir() and sys.platform == "win32":  # it cannot open a folder
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def replace(draft: Path, target: Path) -> None:
    """Who may read `target` stays as its owner set it."""
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)


def exchange(first: Path, second: Path) -> bool:
    """Swaps two folders in one step, which Python has no call for. False if the system can't."""
    paths, swap, here = (os.fsencode(first), os.fsencode(second)), 2, -100
    library = None if sys.platform == "win32" else ctypes.CDLL(None)
    if library and hasattr(library, "renameat2"):  # Linux
        return library.renameat2(here, paths[0], here, paths[1], swap) == 0
    if library and hasattr(library, "renamex_np"):  # macOS
        return library.renamex_np(*paths, swap) == 0
    return False
