"""The U-Net's parts: contrast, network, tiling, and the decoding of its output into cells."""
