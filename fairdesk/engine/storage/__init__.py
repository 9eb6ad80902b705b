"""The format of saved policies and projects, apart from the types that the program works with."""
