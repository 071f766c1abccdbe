# The compiler that builds the committed PTX. scripts/tools nvcc installs it.
channels:
  - conda-forge
dependencies:
  - cuda-nvcc-tools=12.4
  - cuda-nvcc-impl=12.4
  - cuda-cudart-dev=12.4
  - cuda-driver-dev=12.4
  - cuda-version=12.4
