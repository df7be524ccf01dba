"""Measures a picture as data: a large portrait, and reading a phone's photograph."""

from PIL import Image
from processes import CHECKOUT, render
from table import under, within

# With this span the built-in picture has 20,691 squares, and the walk goes out and back.
_SPAN = 171
_MOVES = 40_000


def portrait():
    """A portrait of 40,000 moves at A2, against `ink`; and one from 48 megapixels."""
    settings = ("--set", f"data.span={_SPAN}", "--set", f"simulation.limit={_MOVES}")
    ours = render("portrait", *settings, "-o", "portrait.png", runs=3)
    within("a portrait of 40,000 moves at A2", ours, "ink", render("ink", runs=3), 3)
    with Image.open(CHECKOUT / "render/pictures/carved-knight.jpg") as knight:
        knight.convert("RGB").resize((6000, 8000)).save("phone.jpg")
    from_phone = render("portrait", "--set", "data.image=phone.jpg", "-o", "phone.png")
    under("a portrait from 48 megapixels", from_phone, 1000)
