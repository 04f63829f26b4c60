"""All that predicting needs. Start at `Model.predict`."""
