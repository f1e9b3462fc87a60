cores: all
# The default scheduler starts a solver for every decision, which costs more than it gains here.
scheduler: greedy
