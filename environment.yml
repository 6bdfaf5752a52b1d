# The development environment. tools/dev.py creates it, and updates it when this file changes.
name: lithoscope
channels:
  - conda-forge
dependencies:
  - python=3.12
  - qgis=3.44
  # Without it torch brings MKL, and qgis_process cannot find libopenblas.so.0.
  - libopenblas
  - pytorch-cpu>=2.6
  - numpy>=1.26
  - scipy>=1.11
  - pandas>=2.0
  - scikit-learn>=1.4
  - imbalanced-learn>=0.14.1
  - matplotlib-base>=3.6
  - mplstereonet>=0.6.3
  - geopandas>=0.14
  - rasterio>=1.3
  - shapely>=2.0
  - pillow
  - threadpoolctl
  - charset-normalizer
  - periodictable
  # Tests, checks, benchmarks and packaging
  - pytest
  - pytest-xdist
  - scikit-image
  - openpyxl
  - psutil
  - ruff
  - mypy
  - bandit
  - hatchling
  - python-build
  - pip
