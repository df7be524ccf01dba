"""Pictures as PDF and SVG."""
