"""From fields to colours, widths and opacities."""
