import csv
import io
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import annowidgets as aw
from annowidgets.readers.tables.files import File, FileOptions
from annowidgets.readers.tables.loading import file_table
from tests.readers.files import rows, write

CLEAN = 'task,worker,label\n1,Zoë,café\n1,ben,"big, cat"\n2,Zoë,café\n2,ben,café\n'
EXPECTED = [(1, "Zoë", "café"), (1, "ben", "big, cat"), (2, "Zoë", "café"), (2, "ben", "café")]
FRAME = pd.DataFrame(EXPECTED, columns=["task", "worker", "label"])
VARIANTS = {
    "clean": CLEAN,
    "semicolons": FRAME.to_csv(sep=";", index=False),
    "tabs": FRAME.to_csv(sep="\t", index=False),
    "bars": FRAME.to_csv(sep="|", index=False),
    "sep line": "sep=;\n" + FRAME.to_csv(sep=";", index=False),
    "saved index": FRAME.to_csv(),
    "all quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "windows": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "bom": CLEAN.encode("utf-8-sig"),
    "title": "Labels, second round\n\n" + CLEAN,
    "padded title": "Labels,,\nexported,2024,by me\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "header case": CLEAN.replace("task,worker,label", "TASK, Worker ,Label"),
    "spaces": CLEAN.replace(",Z", ", Z").replace(",b", ", b").replace(',"', ', "'),
    "trailing commas": CLEAN.replace("é\n", "é,\n"),
    "header again": CLEAN.replace("2,Z", "task,worker,label\n2,Z"),
    "json records": FRAME.to_json(orient="records"),
    "json lines": FRAME.to_json(orient="records", lines=True).replace("\n", "\r\n\r\n"),
    "json columns": FRAME.to_json(),
    "json split": FRAME.to_json(orient="split"),
    "json table": FRAME.to_json(orient="table", index=False),
    "parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_reads_the_same_however_it_was_saved_and_whatever_it_is_called(tmp_path, name):
    assert rows(aw.read(write(tmp_path, "labels.dat", VARIANTS[name]))) == EXPECTED


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("last", ["niño", "é", "€", "¿½?", "“œ”"])
@pytest.mark.parametrize("n_rows", [0, 5000])
def test_one_late_letter_is_read_as_it_was_saved(encoding, last, n_rows):
    text = "task,worker,label\n" + "1,anna,cat\n" * n_rows + f"2,ben,{last}\n"
    file = File(Path("a.csv"), text.encode(encoding))
    assert file.text == text
    assert ["Windows-1252" in note for note in file.notes] == [True] * (encoding == "cp1252")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert File(Path("a.csv"), f"1,{text}".encode()).text == f"1,{text}"


def test_a_named_encoding_wins():
    assert File(Path("a.csv"), "é".encode(), FileOptions("cp1252")).text == "Ã©"
    with pytest.raises(aw.InputError, match="line 2: this is not utf_8"):
        _ = File(Path("a.csv"), b"a\n\xe9", FileOptions("utf_8")).text


def test_workbooks(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["Please read"]}).to_excel(book, sheet_name="Intro", index=False)
        FRAME.to_excel(book, sheet_name="Labels", index=False, startrow=2, startcol=1)
        book.sheets["Labels"].write("B1", "Round two")
    assert rows(aw.read(path)) == rows(aw.read(path, sheet=1)) == EXPECTED
    with pytest.raises(aw.InputError, match="no sheet 'Data'; it has 'Intro', 'Labels'"):
        aw.read(path, sheet="Data")
    with pd.ExcelWriter(path) as book:
        for worker, own in FRAME.groupby("worker"):
            own.drop(columns="worker").to_excel(book, sheet_name=worker, index=False)
    assert rows(aw.read(path)) == EXPECTED


def with_labels(tmp_path, labels, separator=","):
    frame = FRAME.assign(label=labels)
    return write(tmp_path, "labels.csv", frame.to_csv(sep=separator, index=False))


@pytest.mark.parametrize(
    ("cells", "separator", "options", "expected"),
    [
        (["1", "2", "NA", "1"], ",", {}, [1, 2, 1]),
        (["TRUE", "false", "True", "True"], ",", {}, [True, False, True, True]),
        (["01", "1", "02", "1"], ",", {}, ["01", "1", "02", "1"]),
        (["1", "2", "3", "1"], ",", {"kind": "text"}, ["1", "2", "3", "1"]),
        (["1,5", "2", "-0,25", "1.200,5"], ";", {}, [1.5, 2.0, -0.25, 1200.5]),
        (["1.5", "2", "1,200.5", "1e3"], ",", {}, [1.5, 2.0, 1200.5, 1000.0]),
        (["1,234", "2", "3", "4"], ";", {"decimal": ","}, [1.234, 2.0, 3.0, 4.0]),
        (["1,234", "2", "3", "4"], ";", {"decimal": "."}, [1234, 2, 3, 4]),
        (["1,2", "2", "3", "1,3"], ",", {"kind": "set"}, [[1, 2], [2], [3], [1, 3]]),
        (["[(0, 2)]", "[[0, 2]]", "[]", "null"], ",", {}, [[[0, 2]], [[0, 2]], []]),
        (["(1, 2)", "[3]", "[]", "{'a': 1}"], ",", {"kind": "object"}, [(1, 2), [3], [], {"a": 1}]),
    ],
)
def test_cells_become_what_they_spell(tmp_path, cells, separator, options, expected):
    data = aw.read(with_labels(tmp_path, cells, separator), **options)
    assert repr(data.frame["label"].tolist()) == repr(expected)


@pytest.mark.parametrize(
    ("cell", "separator"), [("1,234", ";"), ("1.234", ";"), ("1,234", ","), ("1,2", ",")]
)
def test_a_number_with_two_readings_is_not_guessed(tmp_path, cell, separator):
    with pytest.raises(aw.InputError, match=f"line 3 .*'{cell}'.*decimal="):
        aw.read(with_labels(tmp_path, ["1", cell, "2", "3"], separator))


def test_a_stray_word_among_numbers_is_named(tmp_path):
    with pytest.warns(aw.AnnoWarning, match=r"line 5 .*'\(3\)'"):
        aw.read(with_labels(tmp_path, ["1", "2", "4", "(3)"]))


@pytest.mark.parametrize("second", ['said "no"', '"Yes," he said', 'ends here"'])
def test_quotes_in_tab_separated_text_are_text(tmp_path, second):
    labels = ['"Opens here', second, "c d", "e f"]
    lines = [f"{task}\t{worker}\t{label}" for (task, worker, _), label in zip(EXPECTED, labels, strict=True)]
    data = aw.read(write(tmp_path, "a.tsv", "\n".join(["task\tworker\tlabel", *lines])))
    assert data.frame["label"].tolist() == labels


@given(st.lists(st.text('ab ,;\t"\n', min_size=1), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back(labels, separator):
    stream = io.StringIO()
    lines = [["task", "worker", "label"], *([n, "w", f"x{label}"] for n, label in enumerate(labels))]
    csv.writer(stream, delimiter=separator).writerows(lines)
    table = file_table(File(Path("a.csv"), stream.getvalue().encode()))
    assert table.frame["label"].tolist() == [f"x{label}" for label in labels]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("task,worker,label\n", "no rows"),
        (CLEAN + "3,ben,big, cat\n", "line 6: this row has 4 cells"),
        (CLEAN + '3,ben,"big\n3,Zoë,cat\n', "line 6: a cell opens with a quote"),
        ("Title\n\n" + CLEAN.replace("big, ", "big\n") + ",ben,x\n", "line 9: this label has no task"),
        (CLEAN.encode() + "3,Zoë,x\n".encode("cp1252"), "line 6: this is not UTF-8.*encoding="),
        (CLEAN.replace("café", "кошка").replace("ë", "e").encode("cp1251"), "encoding="),
        ("1,a,x\n1,b,y\n", "no header.*task=0"),
        ('{"task": 1, "worker": "a", "label": 1}\n{"task": 1, "wor', "line 2: this is not valid JSON"),
        (b"PK\x03\x04 cut off", "damaged"),
        (b"PAR1 cut off", "damaged"),
        (bytes(range(256)) + bytes(99), "not a table or export"),
    ],
)
def test_broken_files_get_an_error_with_the_place(tmp_path, content, message):
    with pytest.raises(aw.InputError, match=message):
        aw.read(write(tmp_path, "labels.csv", content))


def test_options_open_the_rest(tmp_path):
    russian = write(tmp_path, "a.csv", CLEAN.replace("café", "кошка").replace("ë", "e").encode("cp1251"))
    assert "кошка" in set(aw.read(russian, encoding="cp1251").frame["label"])
    bare = write(tmp_path, "b.csv", CLEAN.partition("\n")[2])
    assert rows(aw.read(bare, task=0, worker=1, label=2)) == EXPECTED


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    write(tmp_path, "labels.csv", CLEAN)
    with pytest.raises(FileNotFoundError, match=r"Did you mean labels\.csv"):
        aw.read(tmp_path / "lables.csv")
