"""What PyInstaller puts into the bundle. `bundle.py` runs this."""

import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

from facelab.files import RESOURCES
from facelab.media import samples

icon = str(Path(DISTPATH, "facelab.png"))
scikit_image = samples.PORTRAIT.parents[1]
sample_files = {samples.PORTRAIT, *samples.STEREO_PAIR, *samples.FACE_FREE}
sample_files.add(scikit_image / "data" / "lfw_subset.npy")

analysis = Analysis(
    ["launch.py"],
    pathex=[str(Path(SPECPATH).parent)],
    hiddenimports=collect_submodules("facelab"),  # commands and public names load by name
    datas=[
        (str(RESOURCES), "facelab/resources"),
        # scikit-image is only ever located, never imported, so its code stays out.
        (str(scikit_image / "__init__.py"), "skimage"),
        *((str(path), "skimage/data") for path in sample_files),
        *((str(path), "cv2/data") for path in samples.stock_cascades()),
        *copy_metadata("facelab"),
        *copy_metadata("scikit-image"),
    ],
    excludes=["skimage", "sklearn", "matplotlib", "tkinter", "pytest", "hypothesis", "mypy"],
)
code = PYZ(analysis.pure)


def program(name, console):
    return EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


programs = [program("facelab", console=sys.platform == "linux")]
if sys.platform == "win32":  # where one program cannot serve both the desktop and a terminal
    programs.append(program("facelab-cli", console=True))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="facelab")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="facelab.app",
        icon=icon,
        bundle_identifier="app.facelab.facelab",
        version=version("facelab"),
        info_plist={
            "NSCameraUsageDescription": (
                "facelab finds faces in the camera's picture while you watch. "
                "Nothing is stored unless you ask, and nothing leaves this computer."
            ),
            "NSHighResolutionCapable": True,
        },
    )
