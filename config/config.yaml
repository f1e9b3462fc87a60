# This experiment runs as it stands. Paths start from this file, and README.md lists every setting.
format: 1
kind: biofilm
samples: samples.tsv
out: ../results/example

# Simulates the stack that samples.tsv names. Remove this line when you list your own.
example: ../results/example/example/colony.ome.tif
