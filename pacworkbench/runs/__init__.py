"""Running notebooks: their parameters, their folders of results, papermill and the report."""
