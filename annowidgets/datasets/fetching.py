"""Finding a published file: in a local copy, in the cache, or at its address."""

import csv
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pooch

from annowidgets.errors import AnnoError

COPY_SETTING = "ANNOWIDGETS_DATA"
CACHE_SETTING = "ANNOWIDGETS_CACHE"
TIMEOUT_SECONDS = 20


class UnavailableError(AnnoError, OSError):
    """A data set that cannot be had from where it was looked for. The message says where to put its file.

    Examples
    --------
    >>> import annowidgets as aw
    >>> try:
    ...     data = aw.datasets.load("rte", download=False).data
    ... except aw.datasets.UnavailableError:
    ...     data = aw.simulate("category").data
    >>> data.kind
    'category'
    """


class Published(NamedTuple):
    sha256: str
    url: str


@cache
def published_files() -> dict[str, Published]:
    with Path(__file__).with_name("files.tsv").open(encoding="utf-8", newline="") as table:
        return {row.pop("file"): Published(**row) for row in csv.DictReader(table, delimiter="\t")}


def fetch_file(file: str, download: bool = True) -> Path:
    if is_at_hand(file):
        return _place(file)
    path, url = _place(file), _address(file)
    if copy := _local_copy():
        problem = "is not the published file (its checksum differs)" if path.is_file() else "does not exist"
        raise UnavailableError(
            f"{path} {problem}. {COPY_SETTING} names {copy}, so nothing is downloaded: "
            f"save {url} there, or unset {COPY_SETTING}."
        )
    if not download:
        raise UnavailableError(f"{file} is not in the cache, and download=False. {_offline_advice(file)}")
    return _download(file, url, path)


def is_at_hand(file: str) -> bool:
    path = _place(file)
    return path.is_file() and pooch.file_hash(str(path)) == published_files()[file].sha256


def _download(file: str, url: str, path: Path) -> Path:
    from requests import RequestException

    try:
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        path.parent.mkdir(parents=True, exist_ok=True)
        pooch.retrieve(url, published_files()[file].sha256, path.name, path.parent, downloader=downloader)
    except RequestException as error:
        reason = "no connection" if error.response is None else f"HTTP {error.response.status_code}"
        raise UnavailableError(f"Could not download {url} ({reason}). {_offline_advice(file)}") from None
    except ValueError:
        raise UnavailableError(
            f"What {url} sent is not the published file (its checksum differs), and was not kept. "
            f"A proxy or a sign-in page may be in the way. {_offline_advice(file)}"
        ) from None
    except OSError as error:
        raise UnavailableError(
            f"Could not save {path}: {error.strerror or error}. Set {CACHE_SETTING} to another folder."
        ) from None
    return path


def _offline_advice(file: str) -> str:
    return (
        f"To work offline, put the file at FOLDER/{file} and set {COPY_SETTING}=FOLDER; "
        "or use aw.simulate, which needs no network."
    )


def _mirror() -> str | None:
    setting = os.environ.get(COPY_SETTING, "")
    return setting.rstrip("/") if setting.startswith(("http://", "https://")) else None


def _local_copy() -> Path | None:
    setting = os.environ.get(COPY_SETTING)
    return Path(setting).expanduser() if setting and not _mirror() else None


def _place(file: str) -> Path:
    cached = Path(os.environ.get(CACHE_SETTING) or pooch.os_cache("annowidgets")).expanduser()
    return (_local_copy() or cached) / file


def _address(file: str) -> str:
    return f"{mirror}/{file}" if (mirror := _mirror()) else published_files()[file].url
