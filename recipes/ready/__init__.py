"""How the ready models are made from the encoder, and scored."""
