"""Build hook: adds the pages' libraries from npm, compiled translations and the demo data."""

import asyncio
import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LOCALE_DIR = "monitoring/locale"
VENDOR_DIR = "core/static/vendor"
VENDORED_FILES = {
    "maplibre-gl": [
        "dist/maplibre-gl.js",
        "dist/maplibre-gl-csp.js",
        "dist/maplibre-gl-csp-worker.js",
        "dist/maplibre-gl.css",
        "LICENSE.txt",
    ],
    "uplot": ["dist/uPlot.iife.min.js", "dist/uPlot.min.css", "LICENSE"],
}


class VendorHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if self._is_current() or shutil.which("npm") else ["py-rattler>=0.15"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not self._is_current():
            self._vendor()
        for catalogue in Path(self.root, LOCALE_DIR).rglob("*.po"):
            with catalogue.open("rb") as source, catalogue.with_suffix(".mo").open("wb") as target:
                write_mo(target, read_po(source, abort_invalid=True))
        build_data["artifacts"] += [f"/{VENDOR_DIR}/", f"/{LOCALE_DIR}/"]
        if self.target_name == "wheel" and version != "editable":
            build_data["force_include"]["fixtures/demo"] = "monitoring/demo_data"

    @property
    def _stamp(self) -> Path:
        return Path(self.root, VENDOR_DIR, ".built-from")

    def _fingerprint(self) -> str:
        lock = Path(self.root, "package-lock.json").read_bytes()
        return hashlib.sha256(lock + repr(VENDORED_FILES).encode()).hexdigest()

    def _is_current(self) -> bool:
        return self._stamp.is_file() and self._stamp.read_text() == self._fingerprint()

    def _vendor(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            for manifest in ("package.json", "package-lock.json"):
                shutil.copy(Path(self.root, manifest), scratch)
            path = os.environ.get("PATH", os.defpath)
            if not shutil.which("npm"):
                asyncio.run(_install_nodejs(Path(scratch, "nodejs")))
                path = f"{scratch}/nodejs/bin{os.pathsep}{path}"
            subprocess.run(
                ["npm", "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"],
                cwd=scratch,
                env=os.environ | {"PATH": path},
                check=True,
            )
            shutil.rmtree(self._stamp.parent, ignore_errors=True)
            for library, files in VENDORED_FILES.items():
                target = self._stamp.parent / library
                target.mkdir(parents=True)
                for file in files:
                    shutil.copy(Path(scratch, "node_modules", library, file), target)
        self._stamp.write_text(self._fingerprint())


async def _install_nodejs(prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(
        ["conda-forge"], ["nodejs >=20"], virtual_packages=VirtualPackage.detect()
    )
    await install(records, prefix, show_progress=False)
