"""One run in one results folder, from taking the folder to leaving it."""

import json
from functools import cached_property
from typing import ClassVar

from cytoloom.io.config_file import config_text
from cytoloom.io.results import ResultsFolder
from cytoloom.pipeline.ledger import Ledger
from cytoloom.pipeline.plan import PLAN_FILE, Plan
from cytoloom.pipeline.provenance import provenance, resolved_settings
from cytoloom.pipeline.schedule import Schedule
from cytoloom.pipeline.warm import WarmProcess

_CONFIG_HEADER = """\
# The settings of the last run in this folder. To repeat it elsewhere:
#   cytoloom run --config config.yaml --out NEW
"""


class Run:
    """Nothing is written before `begin`, so a dry run can use the ledger too."""

    # Where the command line leaves its run for the Snakefile, which would otherwise plan it again.
    handed_over: ClassVar[Run | None] = None

    def __init__(self, plan: Plan, folder: ResultsFolder) -> None:
        self.plan = plan
        self.folder = folder
        self.schedule = Schedule(plan)
        self.ledger = Ledger(self.schedule, folder)
        self.has_begun = False

    @cached_property
    def warm(self) -> WarmProcess:
        return WarmProcess(self.ledger)

    def begin(self) -> None:
        """Take the folder, clear away stale results, and leave the plan where the jobs find it."""
        if self.has_begun:
            return
        self.folder.claim()
        self.ledger = Ledger(self.schedule, self.folder)
        self.ledger.sweep()
        self.folder.write(PLAN_FILE, self.plan.model_dump_json())
        self.folder.write("config.yaml", _CONFIG_HEADER + config_text(resolved_settings(self.plan.config)))
        self._write_provenance()
        self.has_begun = True

    def conclude(self) -> None:
        """Put on record how far the run came."""
        self.warm.stop()
        for sample_key in self.schedule.samples:
            self.ledger.discard_bulky(sample_key)
        self._write_provenance()

    def _write_provenance(self) -> None:
        self.folder.write(
            "provenance.json", json.dumps(provenance(self.ledger), indent=1, ensure_ascii=False)
        )
