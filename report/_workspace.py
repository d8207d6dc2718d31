"""Where the notebooks and the modules that they import are, and copying them side by side."""

import filecmp
import shutil
from pathlib import Path
from typing import NamedTuple

from . import BuildError

ROOT = Path(__file__).resolve().parent.parent
IS_CHECKOUT = (ROOT / "pyproject.toml").is_file()


class Workspace(NamedTuple):
    """`notebooks` holds them and their plot modules; `modules` holds helpers.py and data/."""

    notebooks: Path
    modules: Path

    def chapters(self) -> list[Path]:
        """The notebooks whose names start with a number, in order."""
        return sorted(self.notebooks.glob("[0-9]*.ipynb"))

    def shared_files(self) -> dict[Path, Path]:
        """What the notebooks import, by each file's place in a side-by-side copy."""
        data = (f for pattern in ("*.py", "*.txt", "*.md", "r3/*") for f in self._data(pattern))
        files = {
            Path(f.name): f for f in [*self.notebooks.glob("*.py"), self.modules / "helpers.py"]
        }
        return dict(sorted((files | {f.relative_to(self.modules): f for f in data}).items()))

    def _data(self, pattern: str) -> list[Path]:
        return list((self.modules / "data").glob(pattern))


SOURCE = Workspace(ROOT / "notebooks", ROOT)


def init(folder: Path) -> None:
    """Copy the notebooks and their modules to `folder`, keeping any file that is there."""
    kept = [
        name for name in _contents() if (folder / name).exists() or (folder / name).is_symlink()
    ]
    for name, source in _contents().items():
        if name not in kept:
            _copy(source, folder / name)
        elif not (folder / name).is_file() or not filecmp.cmp(source, folder / name, False):
            print(f"Kept your {name}, which differs from ours")
    print(f"Copied {len(_contents()) - len(kept)} files to {folder}. Run `jupyter lab` there.")


def staged(folder: Path) -> Workspace:
    """A private, up-to-date copy in which an installed build can execute."""
    contents = _contents()
    for name, source in contents.items():
        _copy(source, folder / name)
    for notebook in folder.glob("*.ipynb"):
        if Path(notebook.name) not in contents:  # left by another release
            notebook.unlink()
    return Workspace(folder, folder)


def existing(folder: Path) -> Workspace:
    """A copy that `init` made, with the user's changes."""
    workspace = Workspace(folder, folder)
    if not workspace.chapters() or not (folder / "helpers.py").is_file():
        raise BuildError(f"{folder} needs numbered notebooks and helpers.py: run `worked-ml init`")
    return workspace


def _contents() -> dict[Path, Path]:
    return {Path(path.name): path for path in SOURCE.chapters()} | SOURCE.shared_files()


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target)  # keeps the modification time, on which Numba's cache depends
    target.chmod(target.stat().st_mode | 0o200)
