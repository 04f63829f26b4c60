"""What the routes answer, for the schema. The answers themselves are written straight from the library's results."""

from typing import Any

from pydantic import BaseModel, Field


class Prediction(BaseModel):
    label: str | None = Field(description="Null for a post with no text, whose other results are empty.")
    probabilities: dict[str, float]
    categories: list[str] | None = Field(None, description="Only in a ranking: the best first.")
    scores: list[float] | None = Field(None, description="Those of the categories.")
    warning: str | None = Field(
        None, description="Only if the post is outside the model's languages, or unlike its training posts."
    )


class Predictions(BaseModel):
    predictions: list[Prediction]


class Token(BaseModel):
    text: str
    kind: str
    start: int
    end: int


class Contribution(Token):
    role: str = Field(description="text, title or reply.")
    contribution: float


class Lift(BaseModel):
    emoji: str
    gain: float = Field(description="In bands.")
    clear: bool
    probabilities: dict[str, float]
    note: str


class Explanation(Prediction):
    explained: str | None = Field(description="The class that the contributions count towards.")
    score: float = Field(description="The base plus the contributions.")
    base: float
    contributions: list[Contribution]
    without_emojis: Prediction
    emojis_to_add: list[Lift] | None = Field(None, description="Only for popularity.")


class Neighbour(BaseModel):
    token: str
    kind: str = Field(description="emoji or word.")
    similarity: float


class Neighbours(BaseModel):
    neighbours: list[Neighbour]


class Post(BaseModel):
    tokens: list[Token]
    emojis: list[str]
    hashtags: list[str]


class Posts(BaseModel):
    posts: list[Post]


class Served(BaseModel):
    name: str
    task: str = Field(description="label, popularity, ranking or emoji.")
    classes: list[str]
    parts: list[str] = Field(description="Those of a post that it reads: text, title, reply.")
    columns: list[str] = Field(description="The other columns that it reads.")
    predicts: str
    languages: list[str] = Field(description="Empty for a trained model, which knows those of its own posts.")
    trust: list[str] = Field(description="Sentences on how far to trust it.")
    card: dict[str, Any] | None = Field(description="A ready model's data, licences, score and limits.")


class Models(BaseModel):
    models: list[Served]


class Point(BaseModel):
    emoji: str
    x: float
    y: float
    name: str
    keywords: str


class Map(BaseModel):
    emojis: list[Point]


class Health(BaseModel):
    status: str
    models: list[str]
