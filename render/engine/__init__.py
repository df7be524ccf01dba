"""From a checked scene to pictures, frames and files."""
