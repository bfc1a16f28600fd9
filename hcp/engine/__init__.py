"""The method: a network, a schedule of clones, and the one sweep that trains them."""
