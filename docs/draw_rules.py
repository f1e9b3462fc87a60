"""Draw the rule graph: `python docs/draw_rules.py`, with Graphviz on the PATH."""

import subprocess
from pathlib import Path

from cytoloom.pipeline.layers import load_config
from cytoloom.pipeline.stages import stages_of

CHAINS = {
    "biofilm and tissue": {"kind": "biofilm", "adapt.method": "gan", "register.aligned": True},
    "mosquito": {"kind": "mosquito", "assay.annotate": True},
}

lines = ['fontname=Helvetica; ranksep=0.22; edge [color="#777777", arrowsize=0.6];']
lines += ['node [shape=box, fontname=Helvetica, fontsize=10, height=0.28, color="#2a6f97"];']
for number, (title, settings) in enumerate(CHAINS.items()):
    usual = stages_of(load_config(None, {"kind": settings["kind"]}))
    lines.append(f'subgraph cluster_{number} {{ label="{title}"; color="#cccccc";')
    for name, stage in stages_of(load_config(None, settings)).items():
        lines.append(f'{name} [style="rounded{"" if name in usual else ",dashed"}"];')
        lines += [f"{earlier} -> {name};" for earlier in (*stage.reads, *stage.after)]
    lines.append("}")
# Arrows that a longer path implies are left out.
graph = subprocess.run(
    ["tred"], input=f"digraph {{ {' '.join(lines)} }}".encode(), capture_output=True, check=True
)
subprocess.run(["dot", "-Tsvg", "-o", Path(__file__).with_name("rules.svg")], input=graph.stdout, check=True)
