"""Make a deck from each chapter's parsed document."""
