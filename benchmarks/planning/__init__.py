"""The figures on plans and goals in docs/validation.md."""
