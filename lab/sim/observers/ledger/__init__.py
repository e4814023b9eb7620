"""The write ledger."""
