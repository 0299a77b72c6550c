"""Where things are in a work folder."""

from dataclasses import dataclass
from pathlib import Path

RUNS = Path("data/.runs")


@dataclass(frozen=True)
class Workspace:
    root: Path
    demo: bool = False
    """The demo has an inbox and a store of its own, so its games never meet real ones."""

    @classmethod
    def holding_games(cls, root: Path) -> "Workspace":
        """The real workspace; or the demo's, in a folder that has only a demo."""
        real, demo = cls(root), cls(root, demo=True)
        return demo if demo.store.exists() and not real.store.exists() else real

    @property
    def data(self) -> Path:
        return self.root / ("data/demo" if self.demo else "data")

    @property
    def inbox(self) -> Path:
        return self.data / "records"

    @property
    def store(self) -> Path:
        return self.data / "audit.duckdb"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def findings(self) -> Path:
        return self.reports / "findings.json"

    @property
    def announced(self) -> Path:
        """The verdicts as the on-change command last heard them."""
        return self.data / "announced.json"

    @property
    def log(self) -> Path:
        return self.root / "data/snakemake.log"

    @property
    def runs(self) -> Path:
        """Each run's scratch folder, the lock, and what the last run left for the next."""
        return self.root / RUNS
