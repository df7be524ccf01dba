"""A sweep's catalogue: the files beside its variants that give an overview of them.

`manifest.py` writes manifest.csv and index.html, and has `sheet.py` draw the contact sheet.
"""
