"""Documents with their relations, as one page that needs nothing but a browser."""
