channels: [conda-forge]
dependencies:
  - python=3.12
  - jinja2=3.1
  - matplotlib-base=3.11
  - numba=0.68
  - numpy>=2.1
  - pandas=3.0
  - pyarrow-core=25
  - libparquet=25
  - rapidfuzz=3.14
  - scipy>=1.15
  - statsmodels>=0.14.4
  # Only for `snakemake applications`.
  - scikit-learn>=1.5
  - pysoundfile>=0.12
  - cupy=14.0
  - cuda-version=13
