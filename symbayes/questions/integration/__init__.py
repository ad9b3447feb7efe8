"""Variables integrated or summed out, with each integral written down."""
