"""What the encoders on a Hugging Face transformer share."""
