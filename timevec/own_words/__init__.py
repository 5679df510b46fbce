"""Questions about words of one's own choosing: whether they changed, what stands near them, and which rival is used."""
