"""Files to arrays: readers for a user's data, and the default data sets."""
