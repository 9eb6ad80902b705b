"""Lists the packages. `pyproject.toml` has the rest, but cannot both find them and add `resources/`."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["fairdesk*"]), "fairdesk.resources"])
