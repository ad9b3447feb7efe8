"""The symbayes command."""
