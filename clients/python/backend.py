"""Builds the package for pip, as PEP 517 lays down. Make does the compiling, and this the packing.

`python backend.py NATIVE FOLDER` packs the self-contained parts in NATIVE, and writes an sdist too.
"""

from __future__ import annotations

import base64
import email
import hashlib
import os
import platform
import re
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
METADATA = (HERE / "METADATA").read_text()
NAME = f"carom-{email.message_from_string(METADATA)['Version']}"

#: Carom's sources: in an sdist, the folder beside this file, and otherwise the checkout around it.
SOURCES = HERE / "sources" if (HERE / "sources").exists() else HERE.parent.parent
BUILD = SOURCES / os.environ.get("CAROM_BUILD", "build")


def _make(target: str) -> None:
    environment = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL")}
    build = os.path.relpath(BUILD, SOURCES)  # Make cannot take a space in a path.
    subprocess.run(["make", "-C", SOURCES, f"BUILD={build}", target], check=True, env=environment)


def _compile() -> Path | None:
    """The client needs nothing but Python, so it installs even where the rest cannot be built."""
    deps = SOURCES / ".make/deps"
    if os.name != "posix" or not deps.exists() or subprocess.call([deps, "check", "build"]) != 0:
        print("carom: installing without the engine and the program", file=sys.stderr)
        return None
    _make("python-engine")
    return BUILD / "python"


def _files(folder: Path, name: str) -> dict[str, Path]:
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {f"{name}/{path.relative_to(folder).as_posix()}": path for path in sorted(paths)}


def _write_wheel(folder: str, files: dict[str, bytes], machine: str) -> str:
    info, tag = f"{NAME}.dist-info", f"py3-none-{machine}"
    is_pure = str(machine == "any").lower()
    facts = f"Wheel-Version: 1.0\nGenerator: carom\nRoot-Is-Purelib: {is_pure}\nTag: {tag}\n"
    files = {**files, f"{info}/METADATA": METADATA.encode(), f"{info}/WHEEL": facts.encode()}
    if machine != "any":
        files[f"{info}/entry_points.txt"] = b"[console_scripts]\ncarom = carom.__main__:main\n"
    record = ""
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record += f"{name},sha256={digest},{len(data)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    with zipfile.ZipFile(Path(folder, f"{NAME}-{tag}.whl"), "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name == "carom/_native/carom" else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return f"{NAME}-{tag}.whl"


def _pack(folder: str, native: Path | None, machine: str) -> str:
    paths = _files(HERE / "carom", "carom") | (_files(native, "carom/_native") if native else {})
    return _write_wheel(folder, {name: path.read_bytes() for name, path in paths.items()}, machine)


def build_wheel(wheel_directory: str, *_: object, **__: object) -> str:
    native = _compile()
    machine = re.sub(r"\W", "_", sysconfig.get_platform()) if native else "any"
    return _pack(wheel_directory, native, machine)


def build_editable(wheel_directory: str, *_: object, **__: object) -> str:
    _compile()
    return _write_wheel(wheel_directory, {"carom.pth": bytes(HERE)}, "any")


def build_sdist(sdist_directory: str, *_: object, **__: object) -> str:
    """It holds this folder, and inside that all of Carom's source tarball but the tests."""
    _make("dist")
    paths = {"PKG-INFO": HERE / "METADATA"}
    paths.update({name: HERE / name for name in ("METADATA", "pyproject.toml", "backend.py")})
    paths.update({**_files(HERE / "carom", "carom"), **_files(HERE / "examples", "examples")})
    with tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz") as sdist:
        for name, path in paths.items():
            sdist.add(path, f"{NAME}/{name}")
        with tarfile.open(BUILD / f"{NAME}.tar.gz") as sources:
            for member in sources:
                name = member.name.partition("/")[2]
                if member.isfile() and not name.startswith(("tests/", "clients/python/")):
                    member.name, member.pax_headers = f"{NAME}/sources/{name}", {}
                    sdist.addfile(member, sources.extractfile(member))
    return f"{NAME}.tar.gz"


if __name__ == "__main__":
    glibc = platform.libc_ver()[1].replace(".", "_")
    _pack(sys.argv[2], Path(sys.argv[1]), f"manylinux_{glibc}_{platform.machine()}")
    build_sdist(sys.argv[2])
