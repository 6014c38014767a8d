"""A run folder: where each thing is kept, and the files that are not tensors."""

import hashlib
import json
import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout

import knockback
from knockback.agents.headers import BEST_AGENT
from knockback.errors import UserError
from knockback.games.registry import find_game
from knockback.storage import read_text, write_whole, writing
from knockback.training.settings import Settings

RUN_FORMAT = 1
MANIFEST, MARLO_MANIFEST = "run.json", "marlo.json"
Row = dict[str, float]


@dataclass(frozen=True)
class Stamp:
    format: int


Kind = TypeVar("Kind", bound=Stamp)


@dataclass(frozen=True)
class Manifest(Stamp):
    """The contents of run.json."""

    versions: dict[str, str]  # of the code that started the run
    settings: Settings


class Folder:
    """A folder with a manifest, which one process at a time may write to."""

    format = RUN_FORMAT

    def __init__(self, path: Path, manifest: str) -> None:
        self.path, self.manifest = path, path / manifest

    def require_empty(self) -> None:
        path, holds_run = self.path, any((runs_in(self.path)[0] / name).exists() for name in (MANIFEST, MARLO_MANIFEST))
        if path.is_file() or (path.is_dir() and any(not entry.name.startswith(".") for entry in path.iterdir())):
            advice = f"Go on with `knockback resume {path}`, or choose" if holds_run else "Choose"
            raise UserError(f"{path} already holds {'a run' if holds_run else 'something'}. {advice} another --out.")

    @contextmanager
    def started(self) -> Iterator[None]:
        """Claim a folder that is new or empty, to write its manifest."""
        self.require_empty()
        self.path.mkdir(parents=True, exist_ok=True)
        with self.claimed():
            if self.manifest.exists():
                raise UserError(f"Another process has just started a run in {self.path}. Choose another --out.")
            yield

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other processes out. The system drops the claim if this one dies."""
        lock = FileLock(self.path / ".lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise UserError(
                f"Another process is training in {self.path}. Stop it first, or choose another folder."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def write_manifest(self, manifest: Stamp) -> None:
        write_whole(self.manifest, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")

    def read(self, kind: type[Kind]) -> Kind:
        if not self.manifest.is_file():
            raise UserError(
                f"{self.path} is not a run folder: it has no {self.manifest.name}. "
                "Give the folder that `train --out` wrote."
            )
        try:
            text = read_text(self.manifest)
            if (found := msgspec.json.decode(text, type=Stamp).format) != RUN_FORMAT:
                raise UserError(
                    f"{self.path} has run format {found}, and this Knockback reads {RUN_FORMAT}. Upgrade Knockback."
                )
            return msgspec.json.decode(text, type=kind)
        except msgspec.DecodeError as error:
            raise UserError(f"{self.manifest} is damaged: {error}.") from None


class RunFolder(Folder):
    def __init__(self, path: Path) -> None:
        super().__init__(path, MANIFEST)
        self.history = path / "history.jsonl"
        self.checkpoint, self.pool = path / "checkpoint.safetensors", path / "pool"
        self.best, self.latest = path / BEST_AGENT, path / "latest.safetensors"
        self.tensorboard, self.report = path / "tensorboard", path / "report.html"

    @contextmanager
    def created(self, settings: Settings) -> Iterator[None]:
        """Start a run in a folder that is new or empty. Its manifest comes last, after what the caller writes."""
        game = find_game(settings.game)
        with self.started():
            yield
            versions = package_versions() | {"game": str(game.version), "bots": str(game.bots_version)}
            self.write_manifest(Manifest(RUN_FORMAT, versions, settings))

    def read_manifest(self) -> Manifest:
        return self.read(Manifest)

    def take_over(self, other: "RunFolder") -> None:
        """Copy another run's past, to go on from its checkpoint."""
        shutil.copytree(other.pool, self.pool, dirs_exist_ok=True)
        shutil.copytree(other.tensorboard, self.tensorboard, dirs_exist_ok=True)
        shutil.copyfile(other.history, self.history)

    def snapshot(self, iteration: int) -> Path:
        return self.pool / f"{iteration:07}.safetensors"

    def append_history(self, row: Row) -> None:
        with writing(self.history), self.history.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")

    def read_history(self) -> list[Row]:
        """One row an iteration. A last line that a crash cut short is left out."""
        lines = read_text(self.history).split("\n")[:-1] if self.history.exists() else []
        try:
            return [json.loads(line) for line in lines]
        except json.JSONDecodeError as error:
            raise UserError(f"{self.history} is damaged: {error}.") from None

    def cut_history(self, iterations: int) -> None:
        """Forget the iterations that came after the last checkpoint."""
        rows = (row for row in self.read_history() if row["iteration"] <= iterations)
        write_whole(self.history, "".join(json.dumps(row) + "\n" for row in rows).encode())


def runs_in(path: Path) -> list[Path]:
    """The run folders directly inside a folder that is not one itself."""
    inside = [] if (path / MANIFEST).exists() else [manifest.parent for manifest in path.glob(f"*/{MANIFEST}")]
    return sorted(inside, key=lambda run: (len(run.name), run.name)) or [path]


def package_versions() -> dict[str, str]:
    root = Path(knockback.__file__).parent
    source = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(root.rglob("*.py"))))
    return {
        **{package: version(package) for package in ("knockback", "numba", "numpy", "torch")},
        "source": source.hexdigest()[:12],
        "python": platform.python_version(),
    }
