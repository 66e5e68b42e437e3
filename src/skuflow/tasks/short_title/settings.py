"""Settings of the short-title models."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from skuflow.models.short_title.shapes import Decoding, PointerShape, TaggerShape
from skuflow.settings import Settings
from skuflow.training.characters.settings import CharacterSettings
from skuflow.training.schedule import Schedule


class Options(Settings):
    width: float = Field(10, ge=2, le=30, multiple_of=0.5, description="An ASCII character is 0.5 wide, any other 1.")


class RuleSettings(Settings):
    rule: Literal["truncation", "textrank"] = "truncation"


class TaggerSettings(Schedule, TaggerShape):
    hide_words: float = Field(0.4, ge=0, lt=1, description="The share of words taught as unknown ones.")


class EntityTaggerSettings(TaggerSettings):
    top_words: PositiveInt = Field(3, description="How many words a label keeps: γ in the paper's Algorithm 2.")


class PointerSettings(Schedule, PointerShape):
    hide_columns: float = Field(0.3, ge=0, le=1, description="The share of rows taught without brand and commodity.")
    hide_words: float = Field(0.5, ge=0, lt=1, description="The share of words taught as unknown ones.")
    hide_brands: float = Field(0.1, ge=0, le=1, description="The share of titles that lose their brand in training.")
    hide_tokens: float = Field(0.05, ge=0, lt=1, description="The share of tokens taught as unknown ones.")


class FastSettings(CharacterSettings, Decoding):
    teacher: str | None = Field(None, description="A `teacher` or `fast` model whose answers it learns.")
    members: PositiveInt = Field(1, description="Networks whose outputs are averaged. Several make a teacher.")
    copies: PositiveInt = Field(
        2, description="Of the labelled rows in an epoch; from the third on, with other brands."
    )
    dropped_words: float = Field(0.3, ge=0, lt=1, description="The share of unused words that those copies lose.")


class TeacherSettings(Schedule):
    encoder: str = Field("google-bert/bert-base-chinese", description="A Hugging Face name or folder.")
    layers: PositiveInt | None = Field(None, description="Use only the encoder's first layers.")
    encoder_rate: PositiveFloat = 1e-4
    encoder_dropout: bool = Field(True, description="A pass or two needs none, and a processor is faster without.")
    encoder_share: float = Field(0.5, gt=0, le=1, description="Of each answer. The rest is the committee's.")
    copies: PositiveInt = Field(2, description="Of the labelled rows in an epoch; every second one with other brands.")
    lesson_size: PositiveInt = Field(3_000_000, description="The unlabelled characters that it reads as a teacher.")
    committee: FastSettings = FastSettings()
