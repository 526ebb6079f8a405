"""The knowledge base, snippets and projects."""
