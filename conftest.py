import os

# `filterwarnings` in pyproject.toml, for the Python processes that tests start. A pattern in
# slashes is a regular expression from Python 3.15, and matches nothing before.
os.environ["PYTHONWARNINGS"] = r"error:::/band(\.|$)/,ignore::ResourceWarning"
