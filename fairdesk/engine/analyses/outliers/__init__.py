"""The officers, branches and dealers that stand out."""
