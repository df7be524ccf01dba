"""The type of each route's request. docs/interfaces.md says what the entries mean.

A route declares its type by annotating its `body`, and `app` checks each request against that
before the route runs. Entries that a type does not list are ignored.
"""

from typing import Annotated, Any, Required, TypedDict

import msgspec
from msgspec import Meta

# A number that is neither infinite nor NaN.
Finite = Annotated[float, Meta(ge=-1e300, le=1e300)]
Index = Annotated[int, Meta(ge=0)]
Point = tuple[Finite, Finite]


class MalformedRequestError(Exception):
    """A request is not of its route's type. The message says which entry is wrong."""


def checked_request(body: object, request_type: type, is_query: bool = False) -> Any:
    """Return a request, or raise `MalformedRequestError` if it is not of a type.

    A query's numbers are text, and are converted. JSON is returned as it is.
    """
    try:
        converted: object = msgspec.convert(body, request_type, strict=not is_query)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise MalformedRequestError(str(error)) from None
    return converted if is_query else body


class Request(TypedDict, total=False):
    """The entries that any request may have."""

    # The id of an open document.
    document: str | None
    # The id of the browser tab, which lasts through a reload.
    tab: str
    # The id of one load of the page. A tab's draft counts as open until its visit ends.
    visit: str


# Scenes.

# One edit. `edit/operations.py` has the entries, of which these are the ones with a fixed type.
Edit = TypedDict(
    "Edit",
    {
        "path": Required[str],
        "at": Finite | None,
        "add": str,
        "with": dict[str, Any],
        "remove": int,
        "duplicate": Index,
        "move": tuple[int, int],
        "look": str,
        "shape": str,
        "toggle move": tuple[int, int],
        "key": Finite,
        "unkey": int | None,
        "move key": tuple[int, Finite],
        "move caption": tuple[int, Finite],
        "ease": tuple[int, str | None],
        "caption": tuple[Finite, str | None],
        "view": tuple[Finite, Point, Finite],
    },
    total=False,
)


class SceneRequest(Request, total=False):
    """A request about the page's text, at a time in its film and with a shot or panel in focus."""

    text: Required[str]
    time: Finite | None
    focus: str | None


class EditsRequest(SceneRequest, total=False):
    """The request of `scene`."""

    edits: list[Edit]
    brief: bool


class View(TypedDict):
    """The user's pan and zoom of one panel."""

    panel: Index
    center: Point
    span: Finite


class PictureRequest(SceneRequest, total=False):
    """The request of `picture`."""

    room: Required[Point]
    look: View | None
    hurry: bool


class ProgressRequest(Request, total=False):
    """The request of `progress`."""

    stop: bool


class SquareRequest(Request, total=False):
    """The request of `square`."""

    point: Required[Point]
    panel: Index


class SuggestionsRequest(SceneRequest, total=False):
    """A request for edits that the user may choose among."""

    path: str | None
    seed: int


class ChoicesRequest(SuggestionsRequest):
    """The request of `choices`."""

    of: str


class ThumbnailRequest(Request, total=False):
    """The request of `thumbnail`, which has a `preset` or else a `text`."""

    preset: str
    text: str
    edits: list[Edit]
    time: Finite | None


# Files.


class OpenRequest(Request, total=False):
    """The request of `open`."""

    preset: str
    plain: bool


class DraftRequest(Request):
    """The request of `draft`: a text, and the version of the file that it was edited from."""

    text: str
    version: str


class SaveRequest(DraftRequest, total=False):
    """The request of `save`."""

    copy: bool


class DraftsRequest(Request, total=False):
    """The request of `drafts`."""

    discard: str | None


class RestoreRequest(Request):
    """The request of `restore`."""

    draft: str


class DropRequest(Request):
    """The query of `drop`, with the file's bytes."""

    name: str
    data: bytes


class UsesRequest(SuggestionsRequest):
    """The request of `uses`."""

    name: str


# Exports.


class ExportRequest(SceneRequest, total=False):
    """The request of `export`, `export-plan` and `export-picture`."""

    format: str | None
    size: str | int | None
    name: str | None
    pages: str | None
    pens: bool
    replace: bool | None
    preview: Index


class StatusRequest(Request, total=False):
    """The request of `export-status`."""

    export: str
    cancel: bool


class DownloadRequest(Request, total=False):
    """The query of `download`."""

    export: str
    file: Required[int]
