"""Real turns of talk: CLINC150 as replies to a read-back, and Restaurants-8k for values in talk."""
