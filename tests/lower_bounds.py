"""Tests that run in the `lowest-direct` environment of hatch's `versions` matrix."""

from importlib.metadata import version

from packaging.requirements import Requirement
from packaging.version import Version

from tests.install.kit import PROJECT

CORE_EXTRAS = ["local", "testing", "rich"]


def get_lower_bounds():
    extra_requirements = [
        line for extra_name in CORE_EXTRAS for line in PROJECT["optional-dependencies"][extra_name]
    ]
    return {
        requirement.name: Version(version_specifier.version)
        for requirement in map(Requirement, PROJECT["dependencies"] + extra_requirements)
        for version_specifier in requirement.specifier
        if version_specifier.operator == ">="
    }


def test_every_lower_bound_is_installable():
    lower_bounds = get_lower_bounds()
    assert {name: Version(version(name)) for name in lower_bounds} == lower_bounds, (
        "Raise these lower bounds."
    )
