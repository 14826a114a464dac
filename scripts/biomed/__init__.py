"""The steps that build the bundled `biomed` and `cdr` pipelines."""
