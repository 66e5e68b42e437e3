"""MLflow's files on this machine. Those that are here already cost no import of MLflow, which takes seconds."""

import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

BUNDLE = "data/bundle"
"""Its place in an MLflow model's folder."""


@dataclass(frozen=True)
class Downloads:
    """What it fetches lasts as long as it does."""

    tracking: str

    @cached_property
    def _folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="skuflow-")

    def local(self, uri: str) -> Path:
        address = urlsplit(uri)
        if address.scheme in ("file", ""):
            return Path(url2pathname(address.path))
        folder = Path(self._folder.name, address.path.strip("/"))
        if not folder.exists():
            from mlflow.artifacts import download_artifacts

            download_artifacts(uri, dst_path=str(folder), tracking_uri=self.tracking)
        inner = folder / folder.name  # A file is put inside the folder, and a folder's contents become the folder's.
        return inner if inner.exists() else folder
