"""Where the embedding model is kept, and how it gets there. Nothing but `evolvelint memory fetch` uses the network."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from evolvelint.engine.own_files import cache_home
from evolvelint.model import UsageError

REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS, TOKENIZER = FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
FOLDER_VARIABLE = "EVOLVELINT_MODEL"
_LIBRARIES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")


def model_folder(environ: Mapping[str, str]) -> Path | None:
    if chosen := environ.get(FOLDER_VARIABLE):
        return Path(chosen)
    return home / "models" / REVISION[:12] if (home := cache_home(environ)) else None


def is_fetched(folder: Path) -> bool:
    return all((folder / name).is_file() for name in FILES)


def require_libraries() -> None:
    if not all(map(find_spec, _LIBRARIES)):
        raise UsageError(
            "search by meaning needs an extra: pip install 'evolvelint[semantic]' "
            "(under pipx, start with `pipx runpip evolvelint` in place of `pip`)"
        )


def usable_model(environ: Mapping[str, str], wanted: bool | None) -> Path | None:
    """The model's folder, if it is `wanted`. None for `wanted` means: if it was fetched and can be run."""
    folder = model_folder(environ) if wanted is not False else None
    is_there = folder is not None and is_fetched(folder)
    if wanted:
        require_libraries()
        if not is_there:
            raise UsageError("the embedding model is not on this machine; get it with: evolvelint memory fetch")
    return folder if is_there and all(map(find_spec, _LIBRARIES)) else None
