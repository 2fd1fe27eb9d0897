# Builds the playground into the binary.
