"""Small made-up files for the readers' tests."""

import json

import pytest

import annowidgets as aw


def write(folder, name, content):
    """Text, bytes, or JSON: a list under a .jsonl name is written a record a line."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = "\n".join(map(json.dumps, content)) if name.endswith(".jsonl") else json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def rows(data):
    return sorted(zip(*(data.frame[name].tolist() for name in data.frame), strict=True), key=repr)


def read_one_annotator(source, **options):
    with pytest.warns(aw.AnnoWarning, match="Only one annotator"):
        return aw.read(source, **options)
