"""Comparing predicted relations with gold ones."""
