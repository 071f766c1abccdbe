# What the tests and linters need besides Go and a C++ compiler. scripts/tools installs it.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - golangci-lint
  - ruff
  - mypy
  - shellcheck
  - numpy
  - scipy
  - nibabel
  - nbclient
  - nbformat
  - jupyter_client
  - ipykernel
  - jupyterlab
  - jupyter_kernel_test
  - nbconvert-core
  - papermill
  - pynrrd
  - meshio
  - tifffile
  - imagecodecs
  - pydicom
  - pillow
  - simpleitk
  - ffmpeg
  - biome
