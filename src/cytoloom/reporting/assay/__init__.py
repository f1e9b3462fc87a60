"""The report of a mosquito assay."""
