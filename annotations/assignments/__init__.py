"""The Assignments tab: who gets which documents."""
