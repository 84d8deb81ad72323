# Orbits and sampled cameras.
