"""Settings of the category models."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from skuflow.settings import Settings
from skuflow.training.schedule import Schedule


class LinearSettings(Settings):
    longest_gram: int = Field(3, ge=1, le=3)
    c: PositiveFloat = Field(1.0, description="The SVM's penalty on errors.")
    character_weight: NonNegativeFloat = Field(0.0, description="Single characters as a view of their own.")
    outline_weight: NonNegativeFloat = Field(0.0, description="The title's outline, which tells shops apart.")
    tail_weight: NonNegativeFloat = Field(0.0, description="The title's last three Chinese characters.")
    style_weight: NonNegativeFloat = Field(0.0, description="1- and 2-grams again, apart for each style of title.")
    purity: bool = Field(False, description="Weigh an n-gram also by how much it keeps to one class.")
    multi_class: Literal["ovr", "crammer_singer"] = Field("ovr", description="Each class alone, or all in one margin.")


class BiLstmSettings(Schedule):
    pooling: Literal["last", "learned", "tfidf", "icf"] = "icf"
    embedding_size: PositiveInt = 64
    hidden_size: PositiveInt = 64
    dropout: float = Field(0.3, ge=0, lt=1)
    cbow_epochs: PositiveInt = 20
