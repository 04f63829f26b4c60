"""The predictors that ours is timed beside."""

import re
import tempfile

_TOKEN = re.compile(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+|\S")


def _spaced(text):
    return " ".join(_TOKEN.findall(text.lower()))


def fast_text(texts, labels):
    """A call from raw texts to their labels and probabilities."""
    import fasttext

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"__label__{label} {_spaced(text)}\n" for text, label in zip(texts, labels, strict=True))
        file.flush()
        model = fasttext.train_supervised(file.name, epoch=15, lr=0.3, wordNgrams=2, thread=2, verbose=0)
    return lambda new: model.predict(list(map(_spaced, new)))
