"""Pages that open offline: HTML with inline SVG."""
