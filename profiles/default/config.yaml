# Snakemake reads this profile unasked, which lets plain `snakemake` run in the checkout.
cores: all
scheduler: greedy
