"""Build the packages from a copy of the work tree, so its build output is not modified."""

import shutil

import pytest

from tests.install.kit import HATCH, ROOT, install_python, run


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """A git repository with a snapshot of the work tree, including uncommitted changes."""
    directory = tmp_path_factory.mktemp("clone")
    file_listing = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT)
    for name in file_listing.split("\0"):
        if (ROOT / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, directory / name, follow_symlinks=False)
    identity_flags = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    run("git", "init", "--quiet", cwd=directory)
    run("git", "add", ".", cwd=directory)
    run(
        "git",
        *identity_flags,
        "commit",
        "--quiet",
        "--no-gpg-sign",
        "--message=Copy",
        cwd=directory,
    )
    return directory


@pytest.fixture(scope="session")
def dist(clone):
    run("make", "dist", f"HATCH={HATCH}", cwd=clone)
    return clone / "dist"


@pytest.fixture(scope="session")
def wheel(dist):
    [wheel_path] = dist.glob("*.whl")
    return wheel_path


@pytest.fixture(scope="session")
def installed(wheel, tmp_path_factory):
    """The `bin` directory of the installed wheel, with the extras that its commands need."""
    return install_python(tmp_path_factory.mktemp("wheel"), f"{wheel}[local,mcp,acp]")
