"""Whatever runs or reruns a model."""
