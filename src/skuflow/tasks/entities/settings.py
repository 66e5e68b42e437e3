"""Settings of the entity models, and the task's options."""

from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from skuflow.models.entities.shape import Shape
from skuflow.settings import Settings
from skuflow.training.characters.settings import CharacterSettings
from skuflow.training.schedule import Schedule


class EntityOptions(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # JD's types are numbers, which YAML does not read as text.

    names: dict[str, str] = Field(default_factory=dict, description="Readable names for the data's types.")
    brand: str | None = Field(None, description="The type that is the brand, by either name.")
    product: str | None = Field(None, description="The type that is the product, by either name.")


class CrfSettings(Settings):
    l1: NonNegativeFloat = 0.1
    l2: NonNegativeFloat = 0.1
    iterations: PositiveInt = 100


class TaggerSettings(Schedule, Shape):
    encoder: str | None = Field(None, description="A Hugging Face name or a local folder; none learns a plain table.")
    encoder_layers: PositiveInt | None = Field(None, description="Keep only this many of the encoder's layers.")
    encoder_rate: PositiveFloat = 5e-5
    crf_rate: PositiveFloat = 1e-2
    max_characters: PositiveInt | None = Field(
        None, description="A bound on the characters read in all epochs together: fewer epochs, and then fewer rows."
    )
    lesson_size: PositiveInt = Field(2_000_000, description="The unlabelled characters that it labels as a teacher.")


class StudentSettings(CharacterSettings):
    teacher: str | None = Field(None, description="The model whose lessons on unlabelled text it learns from.")
    labelled_share: float = Field(0.05, gt=0, lt=1, description="Labelled rows are repeated up to this share of all.")
    dictionary: bool = Field(True, description="Show it where the words of jieba's dictionary match.")
