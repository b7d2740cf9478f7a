"""Reading the files that users hand us, as they really save them."""
