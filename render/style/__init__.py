"""From a run to shapes: fields, channels, marks and the camera."""
