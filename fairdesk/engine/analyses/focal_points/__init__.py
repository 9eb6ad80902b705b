"""Every segment, group and stage, at one false discovery rate."""
