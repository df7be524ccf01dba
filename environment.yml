# For a machine with no compiler or no root. In this folder:
#   conda env create -f environment.yml && conda activate knight-render
name: knight-render
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  # The one package that PyPI has ready-built only for Windows.
  - pycairo>=1.26
  - pip
  - pip:
      - .
