# The dependencies are listed once, in pyproject.toml.
name: pacworkbench
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - pip
  - pip:
      - --editable .
