"""Count mosquitoes in arm-in-cage video."""
