"""The columns of `scores`, which has a line for each entry."""

# Compiled code freezes these constants. Naming belieftrack.compiled here puts them in its digest.

# The weight on P(u|p,h,a); that times P(u|list); and P(u*|list) so far.
SAID, HEARD, OFF_LIST = range(3)
# The probability that the entry fits an unlisted caller, and P(u|h,a) in the leading history.
FITS, USE = 3, 4
# Plus twice a slot's number: the digest of the entry's value, or 0 if it gives none, and the
# probability that it is the unlisted caller's own.
DIGEST, OWN = 5, 6
