"""What queries return: paths, hits and traces."""
