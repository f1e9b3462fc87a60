"""For whoever writes a study: run it alone and uncached, and print its scores.

PYTHONPATH=workflow python -m figures STUDY FOLDER [--quick] [--data FOLDER]
"""

import argparse
import json
import time
from pathlib import Path

import pandas as pd

from figures.making import make
from figures.study import Effort
from figures.verdicts import verdicts

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("study", help="the name of a module in figures/studies")
parser.add_argument("folder", type=Path, help="a scratch folder")
parser.add_argument("--quick", action="store_true")
parser.add_argument("--data", type=Path, help="the folder of public data")
arguments = parser.parse_args()
folder = arguments.folder / arguments.study
folder.mkdir(parents=True, exist_ok=True)
make(arguments.study, Effort(arguments.quick, arguments.data), folder)
for file in sorted(folder.glob("*.json")):
    if scores := json.loads(file.read_text(encoding="utf-8")).get("scores"):
        table = pd.DataFrame(scores)
        print(file.stem, table.drop(columns=["role", "better"]).round(3).to_string(), sep="\n")
        print(*verdicts(table), sep="\n")
print(f"{time.process_time():.0f} CPU-seconds. The files are in {folder}.")
