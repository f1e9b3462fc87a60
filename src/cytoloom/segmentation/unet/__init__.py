"""The U-Net method: contrast, network, tiling, and the decoding of its output into cells."""
