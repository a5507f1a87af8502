"""What test_combinations.py needs. Nothing here imports Carom: it knows the manual, and reads results."""
