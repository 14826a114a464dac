"""Files, archives and streams, whatever format their content has."""
