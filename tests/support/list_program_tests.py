"""A pytest plugin that tells `scripts/test` whether the selected tests need another program."""


def pytest_report_collectionfinish(items):
    """Add a line to pytest's report for each selected test that needs a browser or Ghostscript."""
    needy = (it for it in items if any(map(it.get_closest_marker, ("browser", "ghostscript"))))
    return [f"needs a program: {item.nodeid}" for item in needy]
