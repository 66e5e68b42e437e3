"""The settings that a saved network is rebuilt from."""

from typing import Literal

from pydantic import Field, PositiveInt

from ...settings import Settings


class TaggerShape(Settings):
    encoder: Literal["ers_net", "self_attention", "lstm"] = "ers_net"
    embedding_size: PositiveInt = 300
    hidden_size: PositiveInt = Field(64, description="Of one direction, and of one attention head.")
    heads: PositiveInt = 4
    dropout: float = Field(0.4, ge=0, lt=1)


class PointerShape(Settings):
    knowledge: Literal["encoder", "concatenated", "none"] = Field(
        "encoder", description="How brand and commodity come in: MS-Pointer, Ptr-Concat or Ptr-Net."
    )
    embedding_size: PositiveInt = 64
    hidden_size: PositiveInt = Field(64, description="Of one direction of an encoder. The decoder has twice as many.")
    dropout: float = Field(0.25, ge=0, lt=1)
    unknowns: PositiveInt = Field(16, description="Embeddings that tell a row's unknown tokens apart.")
    beams: PositiveInt = 8
    consensus: bool = Field(True, description="Take the beam that agrees most with the others, not the likeliest.")


class Decoding(Settings):
    """How the answers of a character network become a proposal."""

    threshold: float = Field(0.32, gt=0, lt=1, description="The least probability at which a word is taken.")
    brand_weight: float = Field(7.0, ge=0, description="Times the probability of being the brand, it adds to that.")
    commodity_weight: float = Field(0.3, ge=0, description="What being the likeliest commodity adds to it.")
    echo: float = Field(0.6, ge=0, le=1, description="How much a character loses when a better word says it already.")
    brand_doubt: float = Field(0.01, gt=0, lt=1, description="Words likelier than this to be the brand are put first.")
    join: float = Field(0.9, gt=0, le=1, description="How sure the network must be to treat two words as one.")
