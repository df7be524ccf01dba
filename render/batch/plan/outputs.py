"""Applies the options -o, --format, --size, --range and --draft to a scene's list of outputs."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from render.base.errors import SceneError, SourceLocation, quoted
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.export.formats import FORMATS, OUTPUT, format_of
from render.export.output import Output
from render.export.sizes import SizeType, even_size
from render.export.still import Still
from render.export.video.film import Film
from render.scene.loader import Source
from render.scene.scene import OUTPUTS, SCENE, Scene
from render.schema.containers import MissingItemError
from render.schema.lengths import PageLength
from render.schema.nodes import Scalar, SequenceNode, to_node
from render.schema.paths import Change, steps_of, walk
from render.schema.scalars import tidy_number
from render.style.layers.visibility import SECONDS

# An output that takes its shape from another has its format's default size as its shorter side,
# unless its longer side would then be more than this many times that size.
_MOST_ELONGATION = 3
# --size gets a warning if it changes the proportion of lengths in mm, pt or px by more than this.
_MOST_DISTORTION = 1.3


class Request(NamedTuple):
    """The options that decide which files are written. The strings are as the user typed them."""

    # -o, which names a file or a folder.
    output: str | None = None
    size: str | None = None
    # Each --format, which may be a list with commas.
    formats: tuple[str, ...] = ()
    draft: bool = False
    resume: bool = False
    range: str | None = None
    # Whether the plan is only being checked, so that nothing may be played or drawn.
    checking: bool = False

    @property
    def time_range(self) -> tuple[float, float] | None:
        """The start and end that --range gives, in seconds."""
        if self.range is None:
            return None
        location = SourceLocation(f"--range {self.range}")
        ends = re.split(r"\.\.|[-–,]", self.range)
        if len(ends) != 2:
            raise SceneError("this is not two times", "write it like --range 10-15", location)
        start, end = (SECONDS.read(Scalar(end, location), "each end of the range") for end in ends)
        return start, end

    @property
    def name_suffix(self) -> str:
        """What is added to a file's name, so that a range or a draft leaves the real file alone."""
        suffix = ""
        if self.time_range:
            start, end = self.time_range
            suffix += f".{tidy_number(start)}-{tidy_number(end)}"
        if self.draft:
            suffix += ".draft"
        return suffix

    @property
    def file(self) -> Path | None:
        """The single output that -o names, or None if -o is absent or names a folder for all."""
        if not self.output or self.output.endswith(("/", os.sep)):
            return None
        path = Path(os.path.expanduser(self.output))
        named_format = format_of(path)
        is_folder_of_frames = named_format is not None and named_format.is_folder
        if os.path.isdir(path) and not is_folder_of_frames:
            return None
        return path if path.suffix else None

    @property
    def folder(self) -> Path:
        """The folder that the outputs go in."""
        if self.file:
            return self.file.parent
        return Path(os.path.expanduser(self.output or "output"))

    @property
    def format_names(self) -> list[str]:
        """The formats that --format or the ending of -o asks for. Empty means the scene's own."""
        typed = [name for names in self.formats for name in names.split(",")]
        asked = [_read_format(name, "--format") for name in typed]
        if self.file is None:
            return list(dict.fromkeys(asked))
        file_format = _read_format(self.file.suffix, f"-o {self.file}")
        # A format may have a longer ending, such as rings.csv, which is still a csv file.
        has_longer_ending = len(self.file.suffixes) > 1
        for name in asked or (FORMATS if has_longer_ending else ()):
            ending = str(FORMATS[name].ending)
            is_named = name in asked or self.file.name.lower().endswith(f".{ending}")
            if is_named and ending.endswith(f".{file_format}"):
                file_format = name
        if set(asked) - {file_format}:
            cause = f"-o names a {file_format} file, but --format asks for {', '.join(asked)}"
            raise SceneError(cause, "drop --format, or give -o a folder, ending in /")
        return [file_format]


def _read_format(name: str, option: str) -> str:
    """Return a format's standard name. `option` is where it was typed, for an error."""
    return OUTPUT.tags.read(Scalar(name.removeprefix("."), SourceLocation("")), option)


def choose_outputs(
    scene: Scene, request: Request, made_as: int | None
) -> tuple[Scene, list[Output]]:
    """Return the scene with the request applied to its outputs, and the outputs to write.

    If the scene came from an earlier file's recipe, `made_as` is the index of the output that made
    that file. Only that output is then written again, unless the request names a format.
    """
    outputs = list(scene.outputs)
    original = _original(outputs, made_as)
    indices = _select(outputs, request, original)
    if scene.shots and not original:
        _warn_of_unseen_shots(outputs[len(scene.outputs) :])
    if request.size:
        _resize(outputs, indices, request.size, is_recipe=original is not None)
        for index in indices:
            _warn_of_fixed_lengths(scene, index, outputs[index], request.size)
    if request.time_range:
        location = SourceLocation(f"--range {request.range}")
        indices = [index for index in indices if isinstance(outputs[index], Film)]
        if not indices or scene.duration is None:
            cause = "there is no film to take a part of"
            raise SceneError(cause, "add an animation and an mp4", location)
        for index in indices:
            film = outputs[index].moved("range", location)
            outputs[index] = film.replace(range=request.time_range)
    for index in indices:
        if request.draft:
            outputs[index] = outputs[index].drafted()
        if original:
            outputs[index] = outputs[index].replace(name=None)
        outputs[index].check_duration(scene.duration)
        outputs[index].check_simulation(scene.main_simulation)
    return scene.replace(outputs=tuple(outputs)), [outputs[index] for index in indices]


def apply_set_options(source: Source, changes: Sequence[Change], request: Request) -> Source:
    """Apply the changes of --set, which may name an output that only -o or --format adds."""
    try:
        return source.changed(changes)
    except MissingItemError as error:
        if error.where != "outputs" or error.step not in request.format_names:
            raise
        name = error.step
    # The new output is modelled on the others, so those are changed first.
    later = [each for each in changes if steps_of(each.path, each.place)[:2] == ["outputs", name]]
    earlier = [change for change in changes if change not in later]
    source = apply_set_options(source, earlier, request)

    outputs = source.scene().outputs
    added = _default_output(name, outputs, _original(outputs, source.made_as))
    place = later[0].place
    tree = SCENE.mapping_of(source.tree, "")
    typed = tree.get("outputs") or Scene.settings["outputs"].default_node(tree)
    items = (*OUTPUTS.items_of(typed), to_node(OUTPUT.write_briefly(added), place))
    return source.changed([Change("outputs", SequenceNode(items, place), place), *later])


def _original(outputs: Sequence[Output], made_as: int | None) -> Output | None:
    """Return the output that made a recipe's file, or None if the scene is not a recipe."""
    if made_as is not None and 0 <= made_as < len(outputs):
        return outputs[made_as]
    return None


def _select(outputs: list[Output], request: Request, original: Output | None) -> list[int]:
    """Return the indices of the outputs to write, after appending any that the scene lacks."""
    if request.format_names:
        indices = []
        for name in request.format_names:
            indices += _select_format(name, outputs, original)
        return indices[:1] if request.file else indices
    if original:
        return [outputs.index(original)]
    return list(range(len(outputs)))


def _select_format(name: str, outputs: list[Output], original: Output | None) -> list[int]:
    """Return the indices of the outputs in one format. If there are none, append one."""
    if original and original.format == name:
        return [outputs.index(original)]
    if indices := [index for index, output in enumerate(outputs) if output.format == name]:
        return indices
    outputs.append(_default_output(name, outputs, original))
    return [len(outputs) - 1]


def _default_output(name: str, outputs: Sequence[Output], original: Output | None) -> Output:
    """Make an output in a format that the scene does not list, modelled on its other outputs.

    A still copies the size, bleed and other page settings of another still, if it can. Otherwise
    the output takes only the proportions of the first film, or else of the first still. For a
    recipe, the only model is the `original` output that made its file.
    """
    others = [original] if original else outputs
    output: Output = OUTPUT.read(Scalar(name, SourceLocation(f"--format {name}")), name)
    if not isinstance(output, Still | Film):
        return output
    stills = [other for other in others if isinstance(other, Still)]
    films = [other for other in others if isinstance(other, Film)]
    if isinstance(output, Still) and stills:
        with suppress(SceneError):  # The other still may be too large for this format.
            return _with_page_settings(output, stills)
    models: list[Still | Film] = [*films, *stills]
    if not models:
        return output
    sides = models[0].page.size
    default_side = output.page.trimmed.shorter
    zoom = min(default_side / min(sides), _MOST_ELONGATION * default_side / max(sides))
    return output.replace(size=even_size(sides, zoom)).resolved()


def _warn_of_unseen_shots(added: Sequence[Output]) -> None:
    """Warn if a still that was added to a scene with shots would show none of them."""
    for output in added:
        if isinstance(output, Still) and output.time is None and not output.has_film:
            path = f"outputs.{output.format}"
            fix = f"for a moment of the film, add --set {path}.time=1"
            if "pages" in output.settings:
                fix += f", or for a page of each shot, add --set {path}.pages=shots"
            listener().warn(f"the {output.format} shows the scene without its shots: {fix}")


def _model_for(output: Still, stills: Sequence[Still]) -> Still:
    """Return the still to copy a page from: one that is also vector or raster, if any is."""
    alike = (still for still in stills if still.is_vector_format == output.is_vector_format)
    return next(alike, stills[0])


def _with_page_settings(output: Still, stills: Sequence[Still]) -> Still:
    """Copy the settings that all stills have, from the most similar of `stills`."""
    model = _model_for(output, stills)
    names = [name for name in Still.settings if name not in Output.settings]
    copied = output.replace(**{name: getattr(model, name) for name in names}).resolved()
    # A setting that this format would not use goes back to its default, so that it gets no warning.
    return copied.replace(**{name: getattr(output, name) for name in copied.unused_settings()})


def _resize(outputs: list[Output], indices: list[int], text: str, is_recipe: bool) -> None:
    """Apply --size to the outputs at `indices`, in place. Films ignore a physical size."""
    location = SourceLocation(f"--size {text}")
    size = SizeType().read(Scalar(text, location), "the size")
    has_stills = any(isinstance(outputs[index], Still) for index in indices)
    for index in indices:
        output = outputs[index]
        if isinstance(output, Film) and size.physical:
            if not has_stills:
                listener().warn(f"{quoted(text)} is a physical size, which applies only to stills")
        elif isinstance(output, Still | Film):
            # A recipe may be a draft's, whose reduced scale must not carry over to the new size.
            scale = 1 if is_recipe and not _is_scaled_by_option(output) else output.scale
            resized = output.moved("size", location).replace(size=size, scale=scale)
            outputs[index] = resized.resolved()


def _is_scaled_by_option(output: Output) -> bool:
    """Return whether an output's `scale` was given with --set."""
    return output.place("scale").source.startswith("--set")


def _warn_of_fixed_lengths(scene: Scene, index: int, resized: Output, size: str) -> None:
    """Warn if lengths in mm, pt or px were chosen for a page that --size has made another size.

    `index` is that of the resized output. A still that the scene does not list is compared with the
    one that it took its page from.
    """
    if index >= len(scene.outputs):
        stills = [output for output in scene.outputs if isinstance(output, Still)]
        if not (stills and isinstance(resized, Still)):
            return
        index = scene.outputs.index(_model_for(resized, stills))
    typed = scene.outputs[index]
    if not (isinstance(typed, Still | Film) and isinstance(resized, Still | Film)):
        return
    if "size" not in typed.places or _is_scaled_by_option(typed):
        return
    zoom = _shorter_inches(resized) / _shorter_inches(typed)
    wanted = typed.scale * zoom
    # If the scene's own scale equals the zoom, it was written for this very --size.
    suitable = [wanted, zoom] if resized.scale == typed.scale else [wanted]
    if any(1 / _MOST_DISTORTION < resized.scale / scale < _MOST_DISTORTION for scale in suitable):
        return
    lengths = (visit.value for visit in walk(SCENE, scene) if isinstance(visit.value, PageLength))
    if any(length.inches or length.pixels for length in lengths):
        listener().warn(
            f"with --size {size}, lengths in mm, pt or px keep their size while the page changes: "
            f"to keep the proportions, add --set outputs.{index}.scale={wanted:.3g}, or for a "
            "preview use --draft in place of --size"
        )


def _shorter_inches(output: Still | Film) -> float:
    return output.page.trimmed.shorter / output.page.dpi
