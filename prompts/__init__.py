"""One contract per model task: its wording, schema, version and hash."""
