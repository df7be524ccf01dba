"""The mathematics: boards, pieces and the two games. Knows nothing of colour or pixels."""
