"""The file format of policies and projects, independent of the working types."""
