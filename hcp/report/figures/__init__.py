"""Drawing: arrays in, a matplotlib figure out. Draw within `style.styled` for our look."""
