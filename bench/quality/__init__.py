"""Whether the values are right: learned wrappers, their questions, and exported code."""
