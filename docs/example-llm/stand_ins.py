"""In place of your sign-in and your model."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Header, HTTPException

KEY_IDS = {"secret-1": "k1", "secret-2": "k2"}


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: int


def signed_in(x_api_key: Annotated[str, Header()]) -> str:
    """The subject is the key's id and never its secret, since subjects appear in reports."""
    if x_api_key not in KEY_IDS:
        raise HTTPException(401, "Unknown key.")
    return f"key:{KEY_IDS[x_api_key]}"


def count_tokens(text: str) -> int:
    return len(text.split())


async def generate(prompt: str, max_tokens: int) -> Completion:
    """Says the prompt backwards, and claims half of the tokens that it may use."""
    return Completion(prompt[::-1], count_tokens(prompt) + max_tokens // 2)
