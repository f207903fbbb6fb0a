"""Labeled Faces in the Wild (Huang et al., 2007): 13,233 faces to practise on."""

import tarfile
import tempfile
import threading
from collections.abc import Generator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path

import platformdirs

from facelab.errors import InputError
from facelab.media.pictures import load_image, save_image
from facelab.media.pixels import to_grey
from facelab.training.data.cutting import Photo
from facelab.training.data.labels import Box
from facelab.training.steps import Progress

# The aligned ("funneled") pictures, from where scikit-learn fetches them.
LFW_URL = "https://ndownloader.figshare.com/files/5976015"
LFW_SHA256 = "b47c8422c8cded889dc5a13418c4bc2abbda121092b3533a83306f90d900100a"
_PICTURE_SIZE = (250, 250)
_FACE = Box(72, 80, 106, 106)  # forehead to chin, about where the alignment puts them
_CROP_SIZE = (64, 64)
_LARGEST_PICTURE = 1_000_000  # bytes
_PATIENCE = 10  # seconds of silence from the server


def download_lfw(
    folder: Path | None = None, url: str = LFW_URL, sha256: str = LFW_SHA256
) -> Generator[Progress, None, Path]:
    """Fill `folder` with face crops, unless that is done. Closing the generator leaves nothing."""
    folder = folder or platformdirs.user_cache_path("facelab") / "lfw"
    if folder.is_dir() and any(folder.iterdir()):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".lfw-", dir=folder.parent) as name:
        archive, crops = Path(name, "lfw.tgz"), Path(name, "crops")
        yield from _download(url, sha256, archive)
        crops.mkdir()
        yield from _cut_faces(archive, crops)
        if not any(crops.iterdir()):
            raise InputError(f"{url}: the archive holds no pictures")
        if folder.is_dir():
            folder.rmdir()
        crops.rename(folder)
    return folder


class _Meter:
    """What pooch takes for a progress bar. Raising from it is the way to stop a download."""

    def __init__(self) -> None:
        self.total = self.done = 0
        self.cancelled = threading.Event()

    def update(self, count: int) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.done += count

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.done = self.total


def _download(url: str, sha256: str, archive: Path) -> Generator[Progress, None, None]:
    import pooch  # slow to import, and seldom needed

    meter, connections = _Meter(), ExitStack()
    downloader = pooch.HTTPDownloader(
        progressbar=meter,
        chunk_size=65_536,
        timeout=_PATIENCE,
        # pooch leaves a response open when it fails or is stopped.
        hooks={"response": lambda response, **_: connections.enter_context(response)},
    )
    with connections, ThreadPoolExecutor(1, thread_name_prefix="facelab-download") as thread:
        job = thread.submit(
            pooch.retrieve, url, f"sha256:{sha256}", archive.name, archive.parent, None, downloader
        )
        try:
            while not job.done():
                wait([job], timeout=0.1)
                total = max(meter.total, meter.done, 1000)
                yield Progress("Downloading LFW (kB)", meter.done // 1000, total // 1000)
        finally:
            meter.cancelled.set()
    try:
        job.result()
    except ValueError as error:
        raise InputError(f"{url}: the download is damaged (wrong checksum); try again") from error
    except OSError as error:
        cause = error.strerror or "check the connection to the internet, and try again"
        raise InputError(f"{url}: could not be downloaded; {cause}") from error


def _cut_faces(archive: Path, crops: Path) -> Generator[Progress, None, None]:
    """No name from the archive reaches the disk, so none can lead out of the folder."""
    scratch, total = archive.with_name("picture.jpg"), archive.stat().st_size // 1000 + 1
    with archive.open("rb") as file, tarfile.open(fileobj=file, mode="r|gz") as members:
        for count, member in enumerate(members):
            wanted = member.isfile() and member.name.endswith(".jpg")
            if wanted and member.size < _LARGEST_PICTURE and (data := members.extractfile(member)):
                scratch.write_bytes(data.read())
                photo = Photo(to_grey(load_image(scratch)), _PICTURE_SIZE)
                save_image(crops / f"{count:05}.png", photo.cut(_FACE, _CROP_SIZE))
                yield Progress("Cutting out faces (kB)", file.tell() // 1000, total)
