"""Encoding films."""
