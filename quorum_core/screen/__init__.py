"""Running the pre-screen rules, and masking the credentials that they find."""
