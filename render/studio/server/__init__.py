"""The studio's web server.

`listener` opens the port and checks who is asking. `app` checks each request against its type in
`requests`, and sends it to a function in `scene_routes`, `file_routes` or `export_routes`. Those
work on the `Studio` of `state`, which holds each open `document`. `drafts` keeps unsaved work, and
`uploads` takes dropped files. `export_plan` says what an export would write, and `export` runs it.
"""
