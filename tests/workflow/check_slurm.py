"""An experiment through a real Slurm. `make test-slurm` starts one and runs this; `make test` does not."""

import subprocess


def test_slurm_gives_the_local_runs_results(colonies, command, tmp_path):
    stacks = [colonies("wild type.ome.tif")[0], colonies("mutant.ome.tif", seed=1)[0]]
    words = ["cytoloom", "run", *stacks, "--kind", "biofilm"]
    # The default partition is down, so the jobs run only if the setting reaches Slurm.
    command(*words, "--out", tmp_path / "slurm", "--profile", "slurm", "--set", "cluster.partition=imaging")
    command(*words, "--out", tmp_path / "local")

    paths = [*(tmp_path / "local").glob("*.csv"), *(tmp_path / "local").glob("samples/*/labels/*")]
    assert len(paths) >= 9
    for path in paths:
        assert path.read_bytes() == (tmp_path / "slurm" / path.relative_to(tmp_path / "local")).read_bytes()
    assert (tmp_path / "slurm/report.html").is_file()

    queue = ["squeue", "--noheader", "--states=all", "--format=%P %T"]
    submitted = subprocess.run(queue, capture_output=True, text=True, check=True).stdout.splitlines()
    assert set(submitted) == {"imaging COMPLETED"}
    assert len(submitted) < len(list((tmp_path / "slurm").glob("benchmarks/*/*.tsv"))), "short jobs share one"
