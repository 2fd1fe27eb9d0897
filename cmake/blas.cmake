# The library behind matrix products.
