"""One module a microscope file format. Each has `open_scenes`, a context manager that yields Scenes."""
