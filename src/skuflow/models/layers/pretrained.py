"""A pretrained encoder that gives one vector for each character."""

import re
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

from ...errors import SettingsError
from ...text.fold import fold

_PIECES = re.compile(r"(?<=[a-z0-9])([a-z0-9])|.", re.DOTALL)


class Pretrained(nn.Module):
    """Any Hugging Face encoder, fed one token for each character so that any two characters can be told apart."""

    def __init__(self, model: Any, pieces: dict[str, int]) -> None:
        """`pieces` has the tokens that stand for a character, and those of `[CLS]`, `[SEP]` and `[UNK]`."""
        super().__init__()
        self.model, self.pieces, self.size = model, pieces, int(model.config.hidden_size)
        window = min(model.config.max_position_embeddings, 512) - 4  # Two special tokens, and RoBERTa's offset.
        self.margin = window // 8
        self.stride = window - 2 * self.margin

    @classmethod
    def fetch(cls, name: str, layers: int | None = None) -> Self:
        """From a Hugging Face name or a local folder, whole or only its first `layers`."""
        logging.set_verbosity_error()  # It would list every weight that is left out.
        logging.disable_progress_bar()
        try:
            tokenizer, config = AutoTokenizer.from_pretrained(name), AutoConfig.from_pretrained(name)
            config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
            model = AutoModel.from_pretrained(name, config=config, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise SettingsError(
                f"The encoder '{name}' could not be loaded. Name a Hugging Face model that this machine can "
                f"download, or a local folder. ({error})"
            ) from error
        vocabulary = tokenizer.get_vocab()
        pieces = {token: number for token, number in vocabulary.items() if re.fullmatch(r".|##[a-z0-9]", token)}
        pieces[" "] = vocabulary.get("[unused1]", tokenizer.unk_token_id)
        special = {"[CLS]": tokenizer.cls_token_id, "[SEP]": tokenizer.sep_token_id, "[UNK]": tokenizer.unk_token_id}
        return cls(model, pieces | special)

    @classmethod
    def rebuild(cls, config: dict[str, Any], pieces: dict[str, int]) -> Self:
        return cls(AutoModel.from_config(AutoConfig.for_model(**config)), pieces)

    @property
    def embeddings(self) -> Tensor:
        weight: Tensor = self.model.get_input_embeddings().weight
        return weight

    def stop_dropout(self) -> None:
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0

    def encode(self, title: str) -> list[int]:
        """Inside a run of letters and digits, a character takes WordPiece's continuing form where there is one."""
        plain = [(self.pieces.get(m[0], self.pieces["[UNK]"]), m[1]) for m in _PIECES.finditer(fold(title))]
        return [self.pieces.get(f"##{inner}", number) if inner else number for number, inner in plain]

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(batch, length) -> (batch, length, size). Long titles are read in windows that overlap by their margins."""
        parts = []
        for start in range(0, ids.shape[1], self.stride):
            seen = slice(max(0, start - self.margin), start + self.stride + self.margin)
            parts.append(self._window(ids[:, seen], mask[:, seen])[:, start - seen.start :][:, : self.stride])
        return torch.cat(parts, 1)

    def _window(self, ids: Tensor, mask: Tensor) -> Tensor:
        last = mask.sum(1, keepdim=True) + 1
        ids = nn.functional.pad(ids, (1, 1), value=self.pieces["[CLS]"]).scatter(1, last, self.pieces["[SEP]"])
        visible = torch.arange(ids.shape[1], device=ids.device) <= last
        states: Tensor = self.model(input_ids=ids, attention_mask=visible.long()).last_hidden_state
        return states[:, 1:-1]

    def describe(self) -> dict[str, Any]:
        return {"config": self.model.config.to_diff_dict(), "pieces": self.pieces}
