# What the Dockerfile's image holds besides the program.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - jupyterlab
  - ffmpeg
  - cuda-nvrtc=12.4
  - tini
