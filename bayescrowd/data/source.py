"""Whatever the user pointed at, opened as a table, as JSON records or as a set of files."""

import gzip
import io
import math
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

import charset_normalizer
import pandas as pd
import pyarrow as pa

from bayescrowd.data.delimited import read_delimited
from bayescrowd.data.errors import DataError, listed
from bayescrowd.data.records import Record, looks_like_json, parse_records
from bayescrowd.data.table import Table, check_size, from_frame
from bayescrowd.data.workbook import read_workbook

type Readable = str | os.PathLike[str] | pd.DataFrame

MAX_UNPACKED_BYTES = 1 << 30

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Source:
    """One input. It holds a table, JSON `records`, or `files` by their relative paths."""

    name: str
    parsed: Table | None = None
    records: list[Record] = field(default_factory=list)
    files: dict[PurePosixPath, Callable[[], bytes]] = field(default_factory=dict)

    @cached_property
    def table(self) -> Table:
        if self.parsed is not None:
            return self.parsed
        if not self.records:
            raise DataError(
                f"{self.name} holds {listed(self.files, 5)}, which is not a Doccano or SageMaker "
                "Ground Truth export. Give the path of one file of labels."
            )
        frame = pd.DataFrame([record.fields for record in self.records], dtype=object)
        table = from_frame(self.name, frame)
        table.cells.index += 1
        return table

    def has_fields(self, *keys: str) -> bool:
        return any(all(key in record for key in keys) for record in self.records[:100])

    def json(self) -> list[Record]:
        if not self.records:
            raise DataError(f"{self.name} is not a JSON file, as this format is. Check --format.")
        return self.records

    def records_in(self, path: PurePosixPath) -> list[Record]:
        name = f"{self.name}/{path}"
        text, _ = _decode(name, self.files[path]())
        return parse_records(name, text)


def open_source(source: Readable, sheet: str | None = None, name: str = "DataFrame") -> Source:
    """Open a DataFrame, a file, a folder, or standard input as "-", by its content."""
    if isinstance(source, pd.DataFrame):
        return Source(name, from_frame(name, source))
    if not isinstance(source, str | os.PathLike):
        raise DataError(f"Cannot read a {type(source).__name__}. Give a path or a DataFrame.")
    name = os.fspath(source)
    if name == "-":
        return _open_bytes("standard input", sys.stdin.buffer.read(), sheet)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on "~$a.xlsx")
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on an unreadable path)
        files = {
            PurePosixPath(file.relative_to(path).as_posix()): partial(_load, file)
            for file in sorted(path.rglob("*"))
            if file.is_file()
        }
        return _open_files(name, files, sheet)
    return _open_bytes(name, _load(path), sheet)


def _load(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def _open_bytes(name: str, data: bytes, sheet: str | None, packed: bool = False) -> Source:
    if data.startswith(b"\x1f\x8b") and not packed:
        unpacked = _unpack(name, lambda: _gunzip(name, data))
        return _open_bytes(name, unpacked, sheet, packed=True)
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        archive = _unpack(name, lambda: zipfile.ZipFile(io.BytesIO(data)))
        _check_unpacked(name, sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" in archive.namelist():
            return Source(name, read_workbook(name, data, sheet))
        if packed:
            raise DataError(f"{name} is an archive inside an archive. Unpack it first.")
        files = {
            PurePosixPath(member.filename): partial(_unpack, name, partial(_unzip, archive, member))
            for member in archive.infolist()
            if not member.is_dir()
        }
        return _open_files(name, files, sheet, packed=True)
    if data.startswith(b"PAR1") and b"\0" in data[:4096]:
        return Source(name, from_frame(name, _unpack(name, lambda: _read_parquet(name, data))))
    text, encoding = _decode(name, data)
    if not looks_like_json(text):
        table = read_delimited(name, text)
        if encoding == "cp1252":
            table.notes.append("The file is not UTF-8, so it was read as Windows-1252.")
        return Source(name, table)
    if records := parse_records(name, text):
        return Source(name, records=records)
    raise DataError(f"{name} is empty. Check that it was exported in full.")


def _open_files(
    name: str,
    files: Mapping[PurePosixPath, Callable[[], bytes]],
    sheet: str | None,
    packed: bool = False,
) -> Source:
    visible = {
        path: load
        for path, load in files.items()
        if not any(part.startswith((".", "__MACOSX")) for part in path.parts)
    }
    if not visible:
        raise DataError(f"{name} holds no files. Check the path.")
    (path, load), *others = visible.items()
    if others or "worker-response" in path.parts:
        return Source(name, files=visible)
    return _open_bytes(f"{name}/{path}", load(), sheet, packed)


def _decode(name: str, data: bytes) -> tuple[str, str]:
    """The text and its encoding."""
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # The library ranks by how much like prose the text looks, which a table of ids does not.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise DataError(
            f"{name} is not an .xlsx or Parquet file, nor text in UTF-8, UTF-16 or Windows-1252 "
            "without NUL characters. Save it as CSV in UTF-8."
        )
    return text, match.encoding


def _unpack[T](name: str, unpack: Callable[[], T]) -> T:
    try:
        return unpack()
    except DataError:
        raise
    except (*_DAMAGED, pa.ArrowException) as error:
        raise DataError(
            f"{name} cannot be unpacked ({error}). If it was cut short, save or download it again."
        ) from None


def _check_unpacked(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise DataError(
            f"{name} unpacks to more than {MAX_UNPACKED_BYTES >> 20:,} MiB, which is the limit. "
            "Unpack it yourself, or save it as CSV."
        )


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)


def _gunzip(name: str, data: bytes) -> bytes:
    # A gzip file does not state its size reliably, so it is measured before any of it is kept.
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
        while file.read(1 << 20):
            _check_unpacked(name, file.tell())
    return gzip.decompress(data)


def _read_parquet(name: str, data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    stated = file.metadata
    check_size(name, stated.num_rows * stated.num_columns)
    groups = map(stated.row_group, range(stated.num_row_groups))
    _check_unpacked(name, sum(group.total_byte_size for group in groups))
    # Long integer ids would lose digits as the floats that a gap otherwise makes of them.
    return file.read().to_pandas(integer_object_nulls=True)
