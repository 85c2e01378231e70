"""A model's API under rate limits and a monthly quota. It is for loopback only: /billing trusts every caller."""

import os
from typing import Annotated, TypeVar

from fastapi import Depends, FastAPI, HTTPException, Response
from pydantic import BaseModel, Field
from ration import AsyncRation, Unavailable, rate_limit_headers

from stand_ins import count_tokens, generate, signed_in

A = TypeVar("A")

ration = AsyncRation(os.environ["RATION_URL"], os.environ["RATION_KEY"])
app = FastAPI()


class Chat(BaseModel):
    prompt: str
    max_tokens: int = Field(gt=0, le=100_000)


class Entry(BaseModel):
    """A payment or a refund, under the id that your billing gave it."""

    id: str
    subject: str
    tokens: int = Field(gt=0)


@app.post("/v1/chat")
async def chat(body: Chat, key: Annotated[str, Depends(signed_in)], response: Response) -> dict[str, str | int]:
    estimate = count_tokens(body.prompt) + body.max_tokens
    async with ration.reserve_rate(subject=key, api="chat", cost=estimate, ttl="5m") as rate:
        verdict = answered(rate.decision)
        if not verdict.allowed:
            raise HTTPException(429, f"Over the limit on {verdict.limited_by}.", rate_limit_headers(verdict))
        response.headers.update(rate_limit_headers(verdict))

        async with ration.reserve(key, "tokens", estimate, ttl="5m") as quota:
            decision = answered(quota.decision)
            if not decision.allowed:
                raise HTTPException(402, f"{decision.subject} is {decision.shortfall} tokens short.")
            completion = await generate(body.prompt, body.max_tokens)
            await quota.commit(completion.tokens)
        await rate.commit(cost=completion.tokens)
    return {"text": completion.text, "tokens": completion.tokens}


@app.post("/billing/payments")
async def paid(payment: Entry) -> dict[str, int]:
    credit = await ration.credit(payment.subject, "tokens", payment.tokens, reason="Top-up", id=payment.id)
    return {"remaining": answered(credit).remaining}


@app.post("/billing/refunds")
async def refunded(refund: Entry) -> dict[str, int]:
    standing = await ration.free(refund.subject, "tokens", refund.tokens, idempotency_key=refund.id)
    return {"used": answered(standing).used}


def answered(answer: A | Unavailable) -> A:
    if isinstance(answer, Unavailable):
        raise HTTPException(503, "Try again in a moment.", {"Retry-After": "1"})
    return answer
