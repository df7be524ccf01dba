"""A pytest plugin that tells `scripts/test` whether the selected tests need a browser."""


def pytest_report_collectionfinish(items):
    """Add a line to pytest's report for each selected test that drives a browser."""
    return [f"browser test: {item.nodeid}" for item in items if item.get_closest_marker("browser")]
