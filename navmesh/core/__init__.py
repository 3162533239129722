"""What every layer shares: argument checks, errors, predicates, the heap and batches."""
