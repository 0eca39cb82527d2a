"""What each worker gets wrong, as plain data for the cards widget and the report."""
