"""From bytes to sheets, a file for each format."""
