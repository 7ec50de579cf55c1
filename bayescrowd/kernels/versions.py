"""Numbers that change with the source, by which caches of compiled code are named."""

import hashlib
from functools import cache
from importlib import import_module
from pathlib import Path


@cache
def folder_version(package: str) -> bytes:
    """A digest of all the source in a package."""
    paths = sorted(_file(package).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()


@cache
def source_version(module: str) -> int:
    """A number that changes with the source of the named module, or of any kernel."""
    # All of them, because a kernel takes in constants and other kernels at any remove.
    source = folder_version("bayescrowd.kernels") + _file(module).read_bytes()
    return int.from_bytes(hashlib.sha256(source).digest()[:7])


def _file(module: str) -> Path:
    return Path(str(import_module(module).__file__))
