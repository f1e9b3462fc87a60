"""Adaptation of the U-Net to a microscope, from unlabelled stacks, through a 3D cyclic GAN."""
