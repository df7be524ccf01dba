# The knight on 10. Square 1 is used, so it takes 3.
extends: first-move.yaml
reveal: 1
