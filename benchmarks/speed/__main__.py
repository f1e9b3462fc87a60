"""Run parts of the speed benchmark on a quiet machine, and print their tables as Markdown."""

import argparse
import json
import sys
import time

from benchmarks.speed import inputs, methods, targets
from benchmarks.speed.timing import apart

TABLES = {"targets": targets.PARTS, "methods": methods.PARTS}
PARTS = targets.PARTS | methods.PARTS


def markdown(rows):
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, ["---"] * len(names), *([str(row.get(name, "")) for name in names] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def result_file(part):
    return inputs.CACHE / "results" / f"{part}.json"


def run(part):
    start, file = time.perf_counter(), result_file(part)
    # A part that fails must not leave older figures in the table.
    file.unlink(missing_ok=True)
    rows = list(PARTS[part]())
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(rows))
    print(f"{part}: {time.perf_counter() - start:.0f} s", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*TABLES, *PARTS, "inputs"], help="default: all")
    parser.add_argument("--saved", action="store_true", help="print the latest results, and run nothing")
    arguments = parser.parse_args()
    if arguments.parts == ["inputs"]:
        return apart(inputs.make_all)
    chosen = [
        part for name in arguments.parts or TABLES for part in TABLES.get(name, [name]) if part in PARTS
    ]
    for part in [] if arguments.saved else chosen:
        run(part)
    for parts in TABLES.values():
        files = [result_file(part) for part in parts if part in chosen]
        if rows := [row for file in files if file.exists() for row in json.loads(file.read_text())]:
            print(markdown(rows), end="\n\n")


if __name__ == "__main__":
    main()
