channels:
  - conda-forge
dependencies:
  - python=3.14.8
  - lazy-loader=0.6
  - numba=0.65.1
  - numpy=2.4.6
  - pydantic=2.13.5
  - pytorch-cpu=2.10.0
  - safetensors=0.7.0
  - scikit-image=0.26.0
  - scipy=1.18.1
  - tifffile=2026.9.20
