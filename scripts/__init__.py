"""The steps of project.yml. Run them as `python -m scripts.NAME`."""
