"""What the corpus says of words, for a character network to read."""

from collections.abc import Iterable

import torch
from gensim.models import Word2Vec
from torch import Tensor, nn

from skuflow.models.vocabulary import Vocabulary
from skuflow.text.segment import words

SIZE, MOST_WORDS, MOST_TITLES = 48, 40_000, 200_000


def learn_word_vectors(texts: Iterable[str], seed: int) -> tuple[Vocabulary, Tensor]:
    """Skip-gram vectors, (words, SIZE), of the words that occur thrice. Those of `PAD` and `UNKNOWN` are zeros."""
    sentences = [words(text) for text in texts]
    model = Word2Vec(vector_size=SIZE, sg=1, min_count=3, max_final_vocab=MOST_WORDS, sample=1e-4, workers=1, seed=seed)
    model.build_vocab(sentences)
    if len(model.wv) < 2:
        return Vocabulary([]), torch.zeros(2, SIZE)
    model.train(sentences, total_examples=len(sentences), epochs=8)
    vectors = torch.from_numpy(model.wv.vectors)
    vectors = (vectors - vectors.mean(0)) / vectors.std()
    return Vocabulary(model.wv.index_to_key), nn.functional.pad(vectors, (0, 0, 2, 0))


class WithWords(nn.Module):
    """Appends a row for each word to a table of embeddings. Only the projection is learnt, so that a word which no
    labelled row has is read like its neighbours in the corpus."""

    vectors: Tensor

    def __init__(self, vectors: Tensor, size: int) -> None:
        super().__init__()
        self.register_buffer("vectors", vectors, persistent=False)
        self.project = nn.Linear(SIZE, size, bias=False)

    def forward(self, table: Tensor) -> Tensor:
        return torch.cat([table, self.project(self.vectors).float()])
