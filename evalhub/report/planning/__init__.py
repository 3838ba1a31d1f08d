"""Planning from judgments: a pilot's variances, the inference for a goal, and plans in words."""
