"""How the shipped encoder is made. `teacher`, `student` and what they import need only torch, NumPy and safetensors."""
