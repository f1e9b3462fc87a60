"""The warm process, with scripts that stand in for jobs."""

import sys
from contextlib import nullcontext

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked on Linux only")


def test_a_killed_server_takes_its_job_along_and_is_replaced(bench):
    stack = bench.stack("a.ome.tif")
    # With nothing left to do, the server has nothing to import.
    bench.run(stack)
    warm, script = bench.plan(stack).warm, bench.folder / "script.py"
    try:
        script.write_text(
            "import os, time\nos.kill(os.getppid(), 9)\ntime.sleep(1)\nopen('survived', 'w').close()"
        )
        assert warm.run("track", str(script), 1, nullcontext) == 1
        script.write_text("import time\ntime.sleep(1.2)")
        assert warm.run("track", str(script), 1, nullcontext) == 0
    finally:
        warm.stop()
    assert not (bench.out / "survived").exists()
