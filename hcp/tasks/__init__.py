"""Tasks other than memorising a text. Each is a reader, settings, a metric and a use."""
