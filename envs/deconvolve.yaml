channels:
  - conda-forge
dependencies:
  - python=3.14.8
  - dask-core=2026.8.0
  - lazy-loader=0.6
  - numba=0.65.1
  - numpy=2.4.6
  - ome-types=0.6.3
  - pydantic=2.13.5
  - pytorch-cpu=2.10.0
  - scipy=1.18.1
  - tifffile=2026.9.20
  - zarr=3.3.0
  - pip
  # conda-forge has no liffile, and older releases of the others.
  - pip:
      - czifile==2026.12.12
      - imagecodecs==2027.1.1
      - liffile==2026.10.14
      - nd2==0.12.0
      - resource-backed-dask-array==0.1.0
