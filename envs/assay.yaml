channels:
  - conda-forge
dependencies:
  - python=3.14.8
  - jinja2=3.1.6
  - lazy-loader=0.6
  - matplotlib-base=3.11.2
  - numpy=2.4.6
  - pandas=3.0.6
  - pydantic=2.13.5
  - scipy=1.18.1
  - pip
  # conda-forge has older releases of these.
  - pip:
      - av==19.2.0
      - opencv-python-headless==5.1.0.95
