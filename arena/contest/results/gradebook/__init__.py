"""The way back to the course platform: grades into its export, and feedback under its names."""
