"""Fetching the embedding model. The hub's client shows the progress, and honours its own proxy and mirror settings."""

from __future__ import annotations

from pathlib import Path

from huggingface_hub import hf_hub_download

from evolvelint.model import UsageError
from evolvelint.search.model_files import FILES, REPOSITORY, REVISION


def fetch(folder: Path) -> None:
    for name in FILES:
        try:
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder)
        except Exception as error:
            reason = str(error).partition("\n")[0]
            raise UsageError(f"cannot fetch {name} of {REPOSITORY} from Hugging Face: {reason}") from None
