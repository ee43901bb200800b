"""Files that are written whole, and work that is kept so as not to be done twice."""
