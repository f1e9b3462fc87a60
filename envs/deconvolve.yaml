channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14.8
  - lazy-loader=0.6
  - nd2=0.11.1
  - numpy=2.4.6
  - pydantic=2.13.5
  - pytorch-cpu=2.10.0
  - scipy=1.18.1
  - tifffile=2026.9.20
  - zarr=3.3.0
  - pip
  # conda-forge has no liffile, and a czifile that is years old.
  - pip:
      - czifile==2026.12.12
      - imagecodecs==2027.1.1
      - liffile==2026.10.14
