"""A fine-tuned model's whole `predict`, beside `transformers.pipeline` on the same weights at its best batch size."""

import copy

import torch
import transformers
from shared import parser, print_header, print_row, timed, yardstick

import emojigraph as eg

POSTS, TRIAL_POSTS = 400, 64


def pipeline_for(encoder, dtype):
    """The pipeline's own small head is untrained, which does not change its speed."""
    model = transformers.AutoModelForSequenceClassification.from_config(copy.deepcopy(encoder.model.config))
    model.base_model.load_state_dict(encoder.model.state_dict(), strict=False)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=encoder.tokenizer)
    tokenizer.pad_token_id = model.config.pad_token_id
    return transformers.pipeline("text-classification", model=model.to(dtype).eval(), tokenizer=tokenizer, device="cpu")


def main():
    arguments = parser(__doc__)
    arguments.add_argument("model", help="a folder kept by accurate.py")
    arguments = arguments.parse_args()
    texts = yardstick(arguments.shared).load("sentiment_en")[1]["text"].head(POSTS).to_list()
    rates, test = {}, yardstick(arguments.shared).load("sentiment_en")[1]
    for device in ("cpu-int8", "cpu"):
        model = eg.load(arguments.model, device=device)
        model.predict(texts[:TRIAL_POSTS])
        rates[device] = len(texts) / timed(lambda: model.predict(texts))[1]  # noqa: B023
        print(f"{device}: {rates[device]:.0f} posts/s, and weighted F1 {model.evaluate(test)['weighted_f1']:.4f}")
    print_header("Predictor", "Posts/s", *(f"{device} is" for device in rates))
    for name, dtype in (("`pipeline`, as it comes", torch.float32), ("`pipeline` in bf16", torch.bfloat16)):
        pipeline = pipeline_for(model.predictor.encoder, dtype)

        def seconds(posts, size, pipeline=pipeline):
            return timed(lambda: pipeline(posts, batch_size=size))[1]

        size = min((1, 4, 8, 32), key=lambda size: seconds(texts[:TRIAL_POSTS], size))
        rate = len(texts) / seconds(texts, size)
        print_row(f"{name}, batch {size}", f"{rate:.0f}", *(f"{ours / rate:.1f}x" for ours in rates.values()))


if __name__ == "__main__":
    main()
