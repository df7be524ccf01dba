"""The engine, which turns a checked scene into pictures, frames and files.

Each renderer uses the next. `SceneRenderer` picks the shot for a time, `PageRenderer` lays out that
shot's panels, `PanelRenderer` applies one panel's tracks and asks its `CameraRig` for the view, and
`LayerRenderer` asks each layer for its shapes. `export` hands the result to an output format, with
the sound from `soundtrack`. `repetition` applies a symmetry and a wrap, and `wrap_advice` finds a
span that works when a wrap is refused.
"""
