channels:
  - conda-forge
dependencies:
  - python=3.14.8
  - jinja2=3.1.6
  - lazy-loader=0.6
  - matplotlib-base=3.11.2
  - networkx=3.7
  - numpy=2.4.6
  - pandas=3.0.6
  - pydantic=2.13.5
  - scipy=1.18.1
  - tifffile=2026.9.20
  - zarr=3.3.0
