"""Writing a file so that it holds the old content or the new, never a part."""

import os
import secrets
import shutil
from pathlib import Path

from annowidgets.errors import InputError


def check_destination(path: str | os.PathLike[str]) -> Path:
    """Catches the usual mistakes, so that a caller can learn of them before long work."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Add a file name.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    return path


def write_atomically(path: str | os.PathLike[str], content: bytes) -> Path:
    path = check_destination(path)
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device must be written to, not replaced.
        else:
            _replace(path.resolve(), content)
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"Cannot write {path}: {reason}. Nothing was changed; try another place.") from None
    return path


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
