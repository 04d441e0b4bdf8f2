"""The one-call functions: read the input, run an algorithm, answer in the user's terms."""
