"""A teacher for the fast shortener: its five heads on a pretrained encoder, averaged with a committee of fast ones."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ..characters.features import Ids
from ..layers.pretrained import Pretrained
from ..layers.recurrent import run_recurrent
from ..tensors import device_of, in_batches, load_weights, mixed_precision, save_weights
from . import hints
from .fast import FastShortener
from .guarantee import Values
from .heads import HEADS, HeadsShortener, as_answers
from .listings import Listings

_HIDDEN, _CHANNEL = 192, 16


class TeacherNetwork(nn.Module):
    offsets: Tensor

    def __init__(self, encoder: Pretrained, sizes: Sequence[int]) -> None:
        super().__init__()
        self.encoder = encoder
        self.channels = nn.Embedding(sum(sizes), _CHANNEL)
        self.register_buffer("offsets", torch.tensor(np.cumsum([0, *sizes])[:-1]), persistent=False)
        self.dropout = nn.Dropout(0.1)
        self.mix = nn.Linear(encoder.size + len(sizes) * _CHANNEL, _HIDDEN)
        self.recurrent = nn.LSTM(_HIDDEN, _HIDDEN // 2, batch_first=True, bidirectional=True)
        self.heads = nn.Linear(2 * _HIDDEN, HEADS)

    def forward(self, texts: Sequence[Ids]) -> Tensor:
        """A (length, channels) array for each text, the encoder's token first -> (all their characters, heads)."""
        lines = [torch.from_numpy(text) for text in texts]
        ids = nn.utils.rnn.pad_sequence(lines, batch_first=True, padding_value=-1).to(device_of(self), torch.long)
        mask = ids[..., 0] >= 0
        # What is given joins after the encoder, so one reading serves a title with its columns and without them.
        tokens, readings = ids[..., 0].unique(dim=0, return_inverse=True)
        read = self.encoder(tokens.clamp(min=0), tokens >= 0).index_select(0, readings)
        channels = self.channels(ids[..., 1:].clamp(min=0) + self.offsets).flatten(2)
        states = self.mix(self.dropout(torch.cat([read, channels], -1))).relu()
        outputs: Tensor = self.heads(torch.cat([states, run_recurrent(self.recurrent, states, mask)], -1)[mask])
        return outputs.float()


class Teacher(HeadsShortener):
    def __init__(self, encoder: Pretrained, committee: FastShortener, share: float, lesson_size: int) -> None:
        super().__init__(committee.decoding, committee.limit)
        self.committee, self.share, self.lesson_size = committee, share, lesson_size
        features = committee.features
        self.network = TeacherNetwork(encoder, [*features.sizes[features.longest_gram :], *hints.SIZES])

    def encode(self, listings: Listings) -> Ids:
        """The encoder's tokens, with the committee's term lists and hints."""
        tokens = np.array([token for text in listings.texts for token in self.network.encoder.encode(text)], np.int32)
        return np.column_stack([tokens, self.committee.encode(listings)[:, self.committee.features.longest_gram : -1]])

    def answers(self, listings: Listings, *, roughly: bool = False) -> Values:
        def run(texts: list[Ids]) -> list[Tensor]:
            device = device_of(self.network)
            with mixed_precision(device, on_cpu=True) if roughly else nullcontext():
                return list(self.network(texts).cpu().split([*map(len, texts)]))

        texts = np.split(self.encode(listings), listings.offsets[1:])
        own = as_answers(torch.cat(in_batches(self.network, texts, run, length=len, size=64)).numpy())
        return self.share * own + (1 - self.share) * self.committee.answers(listings)

    def save(self, folder: Path) -> None:
        about = {"encoder": self.network.encoder.describe(), "share": self.share, "lesson_size": self.lesson_size}
        (folder / "teacher.json").write_text(json.dumps(about))
        self.committee.save(folder)
        save_weights(self.network, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        about = json.loads((folder / "teacher.json").read_bytes())
        model = cls(Pretrained.rebuild(**about.pop("encoder")), FastShortener.load(folder), **about)
        load_weights(model.network, folder)
        return model
