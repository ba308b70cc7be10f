"""Files fetched by pinned address and checksum."""

import os
import shutil
from pathlib import Path

import pooch
import requests

from asymreg.errors import ToolError
from asymreg.paths import replacing
from asymreg.toolchain.cache import MIRROR

SECONDS_OF_SILENCE_ALLOWED = 60


def fetch(url: str, sha256: str, mirror_path: str, target: Path) -> None:
    """Make `target` the file with this checksum, from `url` or from the user's mirror. A failure leaves it alone."""
    sha256 = sha256.lower()
    mirror = os.environ.get(MIRROR)
    source = Path(mirror).expanduser() / mirror_path if mirror else url
    try:
        if target.is_file() and pooch.file_hash(str(target)) == sha256:
            return
        with replacing(target) as scratch:
            if isinstance(source, Path):
                _copy(source, scratch)
            else:
                _download(url, scratch, mirror_path)
            if (found := pooch.file_hash(str(scratch))) != sha256:
                remedy = "Put an unchanged copy there" if mirror else "Try again; if that fails, the source has changed"
                raise ToolError(
                    f"{source} has the wrong checksum (SHA-256 {found[:12]}, not {sha256[:12]}) and was not used. "
                    f"{remedy}."
                )
    except OSError as error:
        raise ToolError(f"Cannot save {source} as {target}: {error.strerror}. Check space and permissions.") from error


def _copy(source: Path, scratch: Path) -> None:
    if not source.is_file():
        raise ToolError(f"{MIRROR} is set, but there is no {source}. Put the file there, or unset {MIRROR}.")
    shutil.copyfile(source, scratch)


def _download(url: str, scratch: Path, mirror_path: str) -> None:
    try:
        pooch.HTTPDownloader(chunk_size=2**16, timeout=SECONDS_OF_SILENCE_ALLOWED)(url, str(scratch), None)
    except requests.RequestException as error:
        cause = "the connection failed" if error.response is None else f"HTTP {error.response.status_code}"
        raise ToolError(
            f"Cannot download {url}: {cause}. Try again with a network, or set {MIRROR} to a folder that holds "
            f"{mirror_path}."
        ) from error
