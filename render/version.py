"""The program's version, which also goes in every recipe."""

VERSION = "0.3.0"
