"""The columns of the two tables that steer the clones. `operations.read` joins them."""

# A reading tells a clone what to do at one step. A tape has a reading for each position.
TARGET = 0  # what it should predict, or NO_TARGET
FRESH = 1  # whether its state is zeroed first
SYMBOL = 2  # what it reads; the other symbols of a window follow
NO_TARGET = -1

# An itinerary tells a clone what to do in one sweep.
# At step q, it reads position START + (PHASE + q) % PERIOD of the tape.
START, PERIOD, PHASE = 0, 1, 2
STOP = 3  # from this step on, it has no target
ZERO, ZERO_AGAIN = 4, 5  # before each of these steps, unless it is NEVER, its state is zeroed
NEVER = -1
ITINERARY_COLUMNS = 6
