"""The page's picture and sound."""
