"""The studio's web server.

`listener` opens the port and checks who is asking. `app` sends each request to a function in
`scene_routes` or `file_routes`. Those work on the `Studio` of `state`, which holds each open
`document`. `drafts` keeps unsaved work, `uploads` takes dropped files, and `export` writes outputs.
"""
