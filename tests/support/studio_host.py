"""A program that runs one studio after another, so that they share imports and compiled code.

Each line on stdin is the JSON of a folder and the command's arguments. The studio prints its
address and serves until it is interrupted. Then this prints the exit status, on a line of its own.
"""

import json
import os
import sys

from render.cli import main

if __name__ == "__main__":
    for line in sys.stdin:
        folder, arguments = json.loads(line)
        os.chdir(folder)
        print(main(arguments), flush=True)
