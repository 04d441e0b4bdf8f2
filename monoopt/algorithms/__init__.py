"""Each exact algorithm, written once over the best upper set. Points and arrays in and out."""
