"""From pictures and frames to files. Only here is ffmpeg run."""
