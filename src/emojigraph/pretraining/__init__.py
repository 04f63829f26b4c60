"""Pre-training on the graph, and the vectors that it gives. Only the training modules import torch."""
