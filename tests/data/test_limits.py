import gzip
import io
import os
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from orjson import dumps

import annowidgets as aw
from annowidgets.errors import LimitError
from annowidgets.readers.tables.json_text import nesting_depth
from tests.readers.files import write

CSV = "task,worker,label\n" + "1,a,x\n1,b,y\n2,a,x\n2,b,x\n" * 500


def zipped(text):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("labels.csv", text)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.zip", zipped(CSV)),
        ("a.parquet", pd.read_csv(io.StringIO(CSV)).to_parquet()),
    ],
    ids=["csv", "gzip", "zip", "parquet"],
)
def test_file_size_counts_once_unpacked(tmp_path, monkeypatch, name, content):
    path = write(tmp_path, name, content)
    assert len(aw.read(path)) == 2000
    monkeypatch.setattr(aw.limits, "file_bytes", 5000)
    with pytest.raises(LimitError, match=r"5,000.*aw\.limits\.file_bytes"):
        aw.read(path)


def test_a_parquet_text_stored_once_is_measured_on_every_row(tmp_path, monkeypatch):
    frame = pd.DataFrame({"task": range(100), "worker": "a", "label": "x" * 1000})
    monkeypatch.setattr(aw.limits, "file_bytes", 50_000)
    with pytest.raises(LimitError, match="unpacks to at least 10"):
        aw.read(write(tmp_path, "a.parquet", frame.to_parquet()))


def test_one_far_cell_does_not_blow_up_a_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "task")
        sheet.write("XFD1048576", 1)
    with pytest.raises(LimitError, match="table_cells"):
        aw.read(tmp_path / "far.xlsx")


def test_deep_nesting_is_refused_in_files_cells_and_objects(tmp_path):
    deep, endless = "[" * 100_000 + "]" * 100_000, []
    endless.append(endless)
    sources = [write(tmp_path, "a.json", deep), write(tmp_path, "a.csv", f"{CSV}3,a,{deep}\n")]
    for label in ("(S " * 5000 + "a" + ")" * 5000, endless):
        sources.append(pd.DataFrame({"task": 1, "worker": ["a", "b"], "label": pd.Series([label] * 2)}))
    for source in sources:
        with pytest.raises(LimitError, match="nesting_depth"):
            aw.read(source)


@given(st.recursive(st.text('[]{}"\\a'), lambda inner: st.lists(inner, max_size=3)))
def test_depth_ignores_brackets_in_strings(value):
    def depth(part):
        return 1 + max(map(depth, part), default=0) if isinstance(part, list) else 0

    assert nesting_depth(dumps(value)) == depth(value)


def test_labels_on_one_task_and_label_length(tmp_path, monkeypatch):
    with pytest.raises(LimitError, match=r"line 2002 \(task '3', worker 'a'\).*label_length"):
        aw.read(write(tmp_path, "a.csv", f"{CSV}3,a,{'x' * 5_000_000}\n"))
    monkeypatch.setattr(aw.limits, "labels_per_task", 999)
    with pytest.raises(LimitError, match=r"task 1 has 1,000 labels.*labels_per_task"):
        aw.read(write(tmp_path, "a.csv", CSV))


def test_limits_come_from_the_environment_and_refuse_misspelling():
    code = "import annowidgets as aw; print(aw.limits.nesting_depth)"
    environment = os.environ | {"ANNOWIDGETS_MAX_NESTING_DEPTH": "7"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment).strip() == b"7"
    with pytest.raises(AttributeError):
        aw.limits.file_size = 1
