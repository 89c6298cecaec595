"""What any program needs: files, documents, child processes and Git."""
