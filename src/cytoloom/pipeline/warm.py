"""Start local jobs from a warm process, since importing torch or matplotlib outlasts a small job's work."""

import json
import math
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from cytoloom.io.sources import imported_by
from cytoloom.locations import bundled
from cytoloom.pipeline.fork_server import THREAD_VARIABLES, Imports
from cytoloom.pipeline.ledger import Ledger

# With larger frames, starting takes a small share of the time, and the memory is needed for the work.
MOST_VOXELS = 2**25
# Its torch would sit beside the job's own for the whole video, and a video is allowed 1 GiB.
_NEVER_FORKED = ("watch",)


class WarmProcess:
    """The run's end of `fork_server`."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lock = threading.Lock()
        self._server: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._has_forked = False
        frames = (frame for sample in ledger.schedule.plan.samples for frame in sample.frames)
        # Elsewhere than on Linux, system libraries do not survive a fork.
        self._is_worthwhile = sys.platform == "linux" and all(
            math.prod(f.shape) <= MOST_VOXELS for f in frames
        )

    def takes(self, stage: str) -> bool:
        # The first frames are prepared while the server is still busy with torch.
        is_early = stage == "prepare" and not self._has_forked
        return self._is_worthwhile and stage not in _NEVER_FORKED and not is_early

    def start_early(self) -> None:
        """Let it import while Snakemake starts."""
        if self._is_worthwhile and not any(job.stage.name in _NEVER_FORKED for job in self._ledger.pending()):
            self._living_server()

    def run(
        self, stage: str, script: str, threads: int, observed: Callable[[int], AbstractContextManager[object]]
    ) -> int:
        """Run a script to its end, inside `observed(its process id)`, and return its exit status."""
        request = {
            "stage": stage,
            "script": script,
            "threads": threads,
            "folder": str(self._ledger.folder.root),
        }
        server, requests = self._living_server()
        ours, theirs = os.pipe()
        with os.fdopen(ours) as answers:
            with os.fdopen(theirs, "w"), suppress(ConnectionError):
                socket.send_fds(requests, [json.dumps(request).encode()], [theirs])
            if pid := answers.readline():
                self._has_forked = True
                with observed(int(pid)):
                    if status := answers.readline():
                        return int(status)
        # Only a dying server gives no answer. Once it is gone, the next job starts another.
        server.wait()
        return 1

    def stop(self) -> None:
        """End the server, and any job that it still has."""
        if self._server is not None:
            process, requests = self._server
            requests.close()
            process.wait()

    def _living_server(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        with self._lock:
            # A server that was killed, say for lack of memory, must not fail the other samples too.
            if self._server is None or self._server[0].poll() is not None:
                self.stop()
                ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
                command = [sys.executable, "-P", "-m", "cytoloom.pipeline.fork_server"]
                with theirs:
                    process = subprocess.Popen(
                        [*command, str(theirs.fileno()), json.dumps(self._imports())],
                        stdin=subprocess.DEVNULL,
                        pass_fds=[theirs.fileno()],
                        env={"OMP_WAIT_POLICY": "PASSIVE", **os.environ}
                        | dict.fromkeys(THREAD_VARIABLES, "1"),
                    )
                self._server = process, ours
            return self._server

    def _imports(self) -> dict[str, Imports]:
        config, scripts = self._ledger.schedule.plan.config, bundled("workflow") / "scripts"
        pending = {job.stage.name for job in self._ledger.pending()} - set(_NEVER_FORKED)
        # Snakemake puts the first two at the top of each script.
        common = ["snakemake.iocontainers", "snakemake.logging", *imported_by(scripts / "harness.py")]
        return {
            name: Imports(
                modules=[*common, *imported_by(scripts / f"{name}.py")],
                method=getattr(getattr(config, stage.step), "method", None),
            )
            for name, stage in self._ledger.schedule.stages.items()
            if name in pending
        }
