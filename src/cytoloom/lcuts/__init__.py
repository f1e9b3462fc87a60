"""LCuts (Wang 2021, 2.3 and 3.4): points along axes, grouped into cells. Two steps share it."""
