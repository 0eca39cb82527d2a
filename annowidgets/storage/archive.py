"""The container of a saved model: a ZIP file of one JSON record and plain numeric arrays."""

import io
import json
import math
import os
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annowidgets import __version__
from annowidgets.data.limits import limits
from annowidgets.errors import InputError, MissingFileError

FORMAT, VERSION, RECORD = "annowidgets-model", 1, "model.json"


@dataclass
class Archive:
    record: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        """The same model gives the same bytes: members carry no time."""
        head = {"format": FORMAT, "version": VERSION, "written_by": f"annowidgets {__version__}"}
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:

            def add(name: str, content: bytes) -> None:
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=3)

            add(RECORD, json.dumps(head | self.record, allow_nan=False).encode())
            for name, array in self.arrays.items():
                member = io.BytesIO()
                np.lib.format.write_array(member, np.ascontiguousarray(array), (1, 0), allow_pickle=False)
                add(f"{name}.npy", member.getvalue())
        return file.getvalue()

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        path = Path(path).expanduser()
        if not path.is_file():
            raise MissingFileError(f"There is no file {path}. Check the name and the current folder.")
        if not zipfile.is_zipfile(path):
            raise _not_a_model(path)
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.check("file_bytes", size, f"{path} unpacks to {size:,} bytes")
            record = json.loads(archive.read(RECORD)) if RECORD in archive.namelist() else {}
            if not isinstance(record, dict) or record.get("format") != FORMAT:
                raise _not_a_model(path)
            if record["version"] > VERSION:
                raise InputError(
                    f"{path} is in format {record['version']}, written by {record.get('written_by')}; "
                    f"this release reads up to format {VERSION}. Upgrade annowidgets."
                )
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            return cls(record, {name.removesuffix(".npy"): _array(archive.read(name)) for name in names})

    def array(self, name: str, length: int, below: int | None = None, least: int = 0) -> NDArray[Any]:
        """One that has this many rows and, if it holds codes, none outside `least` up to `below`."""
        array = self.arrays[name]
        if len(array) != length:
            raise ValueError(f"{name} has {len(array)} rows in place of {length}")
        if below is not None and (array.dtype.kind not in "iu" or ((array < least) | (array >= below)).any()):
            raise ValueError(f"{name} has a code out of range")
        return array


def _not_a_model(path: Path) -> InputError:
    return InputError(f"{path} is not a whole model file from aw.save. Files of labels open with aw.read.")


def _array(content: bytes) -> NDArray[Any]:
    """Numbers only, and no more of them than the file really holds."""
    member = io.BytesIO(content)
    np.lib.format.read_magic(member)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(member)
    if dtype.kind not in "biuf":
        raise ValueError(f"an array holds {dtype}, not numbers")
    numbers = np.frombuffer(content, dtype, math.prod(shape), member.tell())
    return numbers.reshape(shape, order="F" if by_column else "C").copy()
