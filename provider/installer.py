"""`lithoscope install`: QGIS finds plugins only in a profile, so link this package into one."""

from __future__ import annotations

import argparse
import os
import re
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent


def default_root(version: str) -> Path:
    """The folder that holds `profiles`, as QGIS itself chooses it."""
    if custom := os.environ.get("QGIS_CUSTOM_CONFIG_PATH"):
        return Path(custom)
    if sys.platform == "win32":
        data = Path(os.environ["APPDATA"])
    elif sys.platform == "darwin":
        data = Path.home() / "Library" / "Application Support"
    else:
        data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return data / "QGIS" / f"QGIS{version}"


def link_into(plugins: Path) -> Path:
    """Make `plugins/lithoscope` lead to this package. An old link gives way; a copy does not."""
    link = plugins / "lithoscope"
    if link.resolve() == PACKAGE:
        return link
    if link.is_symlink():
        link.unlink()
    if link.exists():
        sys.exit(
            f"{link} is another copy of Lithoscope. Uninstall it in QGIS's plugin manager first."
        )
    plugins.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        import _winapi

        _winapi.CreateJunction(str(PACKAGE), str(link))  # a symbolic link needs an administrator
    else:
        link.symlink_to(PACKAGE)
    return link


def enable_in(settings: Path) -> None:
    """Switch the plugin on in a QGIS settings file, leaving every other byte as it is."""
    before = settings.read_bytes() if settings.exists() else b""
    section = re.search(rb"^\[PythonPlugins\]\s*?\n((?:(?!\[).*\n?)*)", before, re.MULTILINE)
    if section:
        others = re.sub(rb"(?m)^lithoscope=.*\n?", b"", section[1])
        after = before[: section.start(1)] + b"lithoscope=true\n" + others + before[section.end() :]
    else:
        after = before + b"\n[PythonPlugins]\nlithoscope=true\n"
    settings.parent.mkdir(parents=True, exist_ok=True)
    staged = settings.with_suffix(".lithoscope")
    staged.write_bytes(after)
    staged.chmod(settings.stat().st_mode if settings.exists() else 0o600)
    staged.replace(settings)


def main() -> None:
    parser = argparse.ArgumentParser("lithoscope", description="Adds Lithoscope to QGIS.")
    parser.add_argument("command", choices=["install"], help="link and enable the plugin")
    parser.add_argument("--profile", default="default", help="the QGIS user profile")
    parser.add_argument("--profiles-path", type=Path, help="as in qgis --profiles-path")
    parser.add_argument("--qgis", default="3", choices=["3", "4"], help="QGIS's major version")
    given = parser.parse_args()
    profile = (given.profiles_path or default_root(given.qgis)) / "profiles" / given.profile
    organisation = "qgis.org" if sys.platform == "darwin" else "QGIS"
    try:
        link = link_into(profile / "python" / "plugins")
        enable_in(profile / organisation / f"QGIS{given.qgis}.ini")
    except OSError as error:
        sys.exit(f"Lithoscope could not be installed in {profile}: {error}")
    print(f"Lithoscope is linked at {link} and enabled. Restart QGIS to find it in the toolbox.")
