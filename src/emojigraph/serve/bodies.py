"""What requests and answers hold."""

from typing import Annotated, Any

from fastapi import HTTPException
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from emojigraph.analysis.evaluation import TOP
from emojigraph.errors import InputError
from emojigraph.serve.guard import MAX_POSTS
from emojigraph.tables.reading import Source
from emojigraph.text.batches import MAX_CHARACTERS, mend

_MAX_FIELDS = 1000


def _checked(text: Any) -> Any:
    if isinstance(text, str) and len(text) > MAX_CHARACTERS:
        raise HTTPException(413, f"A post may have {MAX_CHARACTERS:,} characters, and one has {len(text):,}.")
    return mend(text) if isinstance(text, str) else text


def check_count(posts: int) -> None:
    if posts > MAX_POSTS:
        raise HTTPException(
            413,
            f"A request may have {MAX_POSTS:,} posts, and this has {posts:,} or more. Split it, or use the command.",
        )


Text = Annotated[str, BeforeValidator(_checked)]
Cell = Text | float | None


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _few_enough_fields(cls, body: Any) -> Any:
        """pydantic would keep an error for each."""
        for fields in (body, body.get("columns")) if isinstance(body, dict) else ():
            if isinstance(fields, dict) and len(fields) > _MAX_FIELDS:
                raise HTTPException(413, f"An object may have {_MAX_FIELDS:,} fields, and one has {len(fields):,}.")
        return body


class TextsBody(_Body):
    texts: list[Text] = Field(examples=[["this printer 🤬"]])

    @field_validator("texts", mode="before")
    @classmethod
    def _few_enough(cls, texts: Any) -> Any:
        check_count(len(texts) if isinstance(texts, list) else 0)
        return texts


class Predict(TextsBody):
    top: int = Field(TOP, ge=1, description="How many categories a ranking shows.")
    columns: dict[Text, Annotated[list[Cell], Field(fail_fast=True)]] = Field(
        {}, description="A title, a reply or a --with column, for each text."
    )

    def posts(self) -> Source:
        if any(len(cells) != len(self.texts) for cells in self.columns.values()):
            raise InputError("Each of the columns needs one value for each text.")
        if not self.columns:
            return self.texts
        return [
            {name: cells[i] for name, cells in self.columns.items()} | {"text": text}
            for i, text in enumerate(self.texts)
        ]


class Explain(_Body):
    text: Text = Field(examples=["this printer 🤬"])
    label: Text | None = Field(None, description="The class to explain. Default: the predicted one.")
    columns: dict[Text, Cell] = Field({}, description="The post's title, its reply or a --with column.")

    def post(self) -> Source:
        return self.columns | {"text": self.text} if self.columns else [self.text]


class Similar(_Body):
    token: Text = Field(examples=["😭"])
    top: int = Field(10, ge=1, le=1000, description="How many emojis, and how many words.")
