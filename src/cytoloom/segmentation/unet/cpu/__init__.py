"""Quicker ways to evaluate the U-Net's layers on a CPU. The network and its weights stay the same."""
