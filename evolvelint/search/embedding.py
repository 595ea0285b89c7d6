"""Text as vectors, by a small model in ONNX."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from evolvelint.model import UsageError
from evolvelint.search.model_files import TOKENIZER, WEIGHTS

_MOST_TOKENS = 160


class Embedder:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # lines are too short to gain from more
        options.log_severity_level = 4
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._model = onnxruntime.InferenceSession(str(folder / WEIGHTS), options, ["CPUExecutionProvider"])
        except Exception as error:
            raise UsageError(f"the model in {folder} is damaged; remove it and run: evolvelint memory fetch") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self.name = f"{folder.name} {(folder / WEIGHTS).stat().st_size}"

    def embed(self, texts: Sequence[str]) -> Any:
        """One row of length 1 for each text. In a batch, a quantised model's answer would depend on the other texts."""
        rows = []
        for text in texts:
            ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            mean = self._model.run(None, inputs)[0][0].mean(axis=0)
            rows.append(mean / np.linalg.norm(mean))
        return np.array(rows)


@cache
def embedder_in(folder: Path) -> Embedder:
    return Embedder(folder)
