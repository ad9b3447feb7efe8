"""What users type, read into models and questions."""
