"""A residual dilated convolutional network over texts laid end to end, with no padding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from skuflow.models.characters.features import Features, Ids
from skuflow.models.characters.trie import Numbers, places
from skuflow.models.tensors import device_of
from skuflow.training.characters.settings import CharacterSettings

_ROUND = 64
"""A batch repeats its first characters up to a multiple of this, as oneDNN compiles a kernel for each new shape."""


class Dense(nn.Module):
    """Its batch normalisation folds into its weights on export, and its output is never negative."""

    def __init__(self, input_size: int, output_size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.linear = nn.Linear(input_size, output_size, bias=False)
        self.norm = nn.BatchNorm1d(output_size)

    def forward(self, inputs: Tensor) -> Tensor:
        sums = self.linear(inputs)
        # One character has no variance.
        mean, variance, training = self.norm.running_mean, self.norm.running_var, self.training and len(sums) > 1
        states = nn.functional.batch_norm(sums, mean, variance, self.norm.weight, self.norm.bias, training).relu()
        return drop(states, self.dropout) if self.training else states


def drop(states: Tensor, share: float) -> Tensor:
    """Dropout whose rows are dealt from 64 masks, since drawing every number costs a processor more than the layer."""
    masks = nn.functional.dropout(states.new_ones(64, states.shape[1]), share)
    return states * masks.index_select(0, torch.randint(64, states.shape[:1], device=states.device))


class Body(nn.Module):
    def __init__(self, input_size: int, outputs: int, settings: CharacterSettings) -> None:
        super().__init__()
        hidden, self.dilations = settings.hidden_size, settings.dilations
        self.first = Dense(input_size, hidden, settings.dropout)
        self.convolutions = nn.ModuleList(Dense(3 * hidden, hidden, settings.dropout) for _ in self.dilations)
        self.last = nn.Linear(hidden, outputs)

    def forward(self, vectors: Tensor, lengths: Numbers) -> Tensor:
        """(characters, input) of texts of these lengths -> (characters, outputs), in fp32."""
        outputs: Tensor = self.last(self.states(vectors, lengths))
        return outputs.float()

    def states(self, vectors: Tensor, lengths: Numbers) -> Tensor:
        """(characters, hidden)."""
        states: Tensor = self.first(vectors)
        before, after = (torch.from_numpy(place).to(vectors.device)[:, None] for place in places(lengths))
        for dilation, convolution in zip(self.dilations, self.convolutions, strict=True):
            left = states.roll(dilation, 0) * (before >= dilation).to(states.dtype)
            right = states.roll(-dilation, 0) * (after >= dilation).to(states.dtype)
            states = states + convolution(torch.cat([left, states, right], 1))
        return states


class CharacterNetwork(nn.Module):
    offsets: Tensor
    forget: Tensor
    pretrained: Tensor | None

    def __init__(
        self,
        features: Features,
        outputs: int,
        settings: CharacterSettings,
        *,
        pretrained: Tensor | None = None,
        extra_sizes: Sequence[int] = (),
    ) -> None:
        """`extra_sizes` is how many values each of the caller's own channels has. They follow those of `features`."""
        super().__init__()
        characters, *sizes = *features.sizes, *extra_sizes
        self.dropout = settings.dropout
        self.characters = nn.Embedding(characters, settings.character_size)
        self.channels = nn.Embedding(max(1, sum(sizes)), settings.channel_size)
        nn.init.normal_(self.characters.weight, std=0.3 if pretrained is None else 0.01)
        nn.init.normal_(self.channels.weight, std=0.01)
        # A character that training never shows gets its vector from this projection alone.
        self.project = None if pretrained is None else nn.Linear(pretrained.shape[1], settings.character_size)
        self.body = Body(settings.character_size + len(sizes) * settings.channel_size, outputs, settings)
        forget = torch.zeros(1 + len(sizes))
        forget[0], forget[1 : features.longest_gram] = settings.gram_dropout / 10, settings.gram_dropout
        self.register_buffer("forget", forget, persistent=False)
        self.register_buffer("offsets", torch.tensor(np.cumsum([0, *sizes])[:-1]), persistent=False)
        self.register_buffer("pretrained", pretrained, persistent=False)

    def forward(self, texts: Sequence[Ids]) -> Tensor:
        """A (length, channels) array for each text -> (all their characters, outputs)."""
        size = sum(map(len, texts))
        if self.training and 0 < (spare := -size % _ROUND) < size:
            texts = [*texts, np.concatenate(texts)[:spare]]
        outputs: Tensor = self.body(self.embed(texts), np.array([len(text) for text in texts]))
        return outputs[:size]

    def embed(self, texts: Sequence[Ids]) -> Tensor:
        ids = torch.from_numpy(np.concatenate(texts)).to(device_of(self), torch.long)
        if self.training:
            ids = ids * (torch.rand(ids.shape, device=ids.device) >= self.forget)
        distinct, positions = ids[:, 0].unique(return_inverse=True)
        characters = self.character_vectors(distinct).index_select(0, positions)
        channels = self.channels.weight.index_select(0, (ids[:, 1:] + self.offsets).flatten())
        vectors = torch.cat([characters, channels.view(len(ids), -1)], 1)
        return drop(vectors, self.dropout) if self.training else vectors

    def character_vectors(self, ids: Tensor) -> Tensor:
        vectors: Tensor = self.characters(ids)
        if self.project is not None and self.pretrained is not None:
            vectors = vectors + self.project(self.pretrained[ids]) * 0.3
        return vectors
