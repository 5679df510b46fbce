"""Readers of folders, tables and n-gram files. They find texts and times, and know nothing of words."""
