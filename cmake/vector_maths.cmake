# The library behind exp, log, sin and the like.
