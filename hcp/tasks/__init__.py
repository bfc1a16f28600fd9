"""Tasks other than memorising a text. Each is a subclass of `model.TaskModel`."""
